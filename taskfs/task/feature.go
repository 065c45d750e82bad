package task

import "slices"

// Feature names something that a build must understand before it starts a task. A
// supervisor outlives an upgrade, and would otherwise ignore the fields that are new to it.
type Feature string

// Features is the "requires" list of a record or a queue.
type Features []Feature

// FeatureAllow is an agent's --allow, which an older build would drop from a resume.
const FeatureAllow Feature = "allow"

// FeatureKeepEnv is --keep-env. An older build would delete the environment as the task settles.
const FeatureKeepEnv Feature = "keep-env"

// FeatureMember is a task that does a part of a group's work. An older build would not give it
// TASKS_INDEX, or remove the group's queue.
const FeatureMember Feature = "member"

// Features lists what a build must understand in order to run the spec.
func (s *Spec) Features() (features Features) {
	if s.Agent != nil && s.Agent.Allow != "" {
		features = append(features, FeatureAllow)
	}
	if s.Agent.SpeaksACP() {
		features = append(features, FeatureACP)
	}
	if s.Project != nil {
		features = append(features, FeatureProject)
	}
	if s.Member != "" {
		features = append(features, FeatureMember)
	}
	if s.KeepEnv {
		features = append(features, FeatureKeepEnv)
	}
	if s.Service != (Service{}) {
		features = append(features, FeatureService)
	}
	if s.HasLimits() {
		features = append(features, FeatureLimits)
	}
	return features
}

// FeatureContext is starting a task only in its submitter's context.
const FeatureContext Feature = "context"

// supported lists the features of this build. Names are stored, so they never change.
func supported() Features {
	return Features{FeatureACP, FeatureAfterReady, FeatureAllow, FeatureContext, FeatureKeepEnv, FeatureLimits, FeatureMember, FeatureProject, FeatureService}
}

// Unsupported returns the first feature that this build lacks, or "".
func (fs Features) Unsupported() Feature {
	for _, feature := range fs {
		if !slices.Contains(supported(), feature) {
			return feature
		}
	}
	return ""
}
