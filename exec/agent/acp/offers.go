package acp

import (
	"cmp"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"tasks/taskfs/task"
)

// offers is the options of a request for permission that an answer can select. Any may be empty.
type offers struct{ once, always, reject sdk.PermissionOptionId }

func newOffers(options []sdk.PermissionOption) offers {
	find := func(kind sdk.PermissionOptionKind) sdk.PermissionOptionId {
		i := slices.IndexFunc(options, func(o sdk.PermissionOption) bool { return o.Kind == kind && len(o.OptionId) <= task.MaxTextBytes })
		if i < 0 {
			return ""
		}
		return options[i].OptionId
	}
	return offers{
		once:   find(sdk.PermissionOptionKindAllowOnce),
		always: find(sdk.PermissionOptionKindAllowAlways),
		reject: cmp.Or(find(sdk.PermissionOptionKindRejectOnce), find(sdk.PermissionOptionKindRejectAlways)),
	}
}

// limit is what a caller must know of the offers before answering.
func (o offers) limit() task.Offer {
	switch {
	case o.once != "":
		return ""
	case o.always != "":
		return task.OnlyAlways
	}
	return task.OnlyDenial
}

// choose selects the nearest option that allows no more than the answer. With none, the request is cancelled.
func (o offers) choose(answer task.Answer) sdk.RequestPermissionResponse {
	var option sdk.PermissionOptionId
	switch answer {
	case task.Approved:
		option = o.once
	case task.ApprovedAlways:
		option = cmp.Or(o.always, o.once)
	case task.Denied:
		option = o.reject
	}
	if option == "" {
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(option)}
}
