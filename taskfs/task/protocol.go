package task

import (
	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// Protocol is how an agent is driven, if not by a prompt on stdin and a profile's selectors.
type Protocol string

// ProtocolACP is the Agent Client Protocol.
const ProtocolACP Protocol = "acp"

// ACPAgent is the built-in profile that runs whatever ACP agent it is given as a command.
const ACPAgent = "acp"

// FeatureACP is an agent that speaks ACP. An older build would write it the prompt as plain text.
const FeatureACP Feature = "acp"

// checkProtocol refuses what no driver would act on.
func (p *Profile) checkProtocol() error {
	switch {
	case p.Protocol != "" && p.Protocol != ProtocolACP:
		return fault.Invalidf("the protocol %s is not acp", textutil.Quote(string(p.Protocol)))
	case p.Protocol == "" && len(p.AllowEnv) > 0:
		return fault.Invalidf("allow_env needs the protocol acp")
	}
	for level, settings := range p.AllowEnv {
		if parsed, err := ParseAllow(string(level)); err != nil || parsed != level {
			return fault.Invalidf("allow_env has the level %s, which is not read, edit or all", textutil.Quote(string(level)))
		}
		for _, setting := range settings {
			if err := CheckVariable(setting); err != nil {
				return err
			}
		}
	}
	return nil
}

// SpeaksACP reports whether there is an agent, and it is driven through ACP.
func (a *Agent) SpeaksACP() bool { return a.HasProfile() && a.Profile.Protocol == ProtocolACP }

// AllowEnv is the variables that give the agent, if there is one, its level of --allow.
func (a *Agent) AllowEnv() []string {
	if !a.HasProfile() {
		return nil
	}
	return a.Profile.AllowEnv[a.Allow]
}
