package estimate

import (
	"context"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/explain"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/finding"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/usage"
)

// addGroups reads the groups of a history and of its previous window, so that both tell the same values apart.
func (e *Estimator) addGroups(ctx context.Context, h *explain.History) (err error) {
	h.Groups, err = e.groups(ctx, h.Scope, h.GroupBy, nil)
	if err != nil || h.Previous == nil {
		return err
	}
	listed, hasOthers := explain.Listed(h.Groups)
	h.Previous.Groups, err = e.groups(ctx, h.Previous.Scope, h.GroupBy, listed)
	if err != nil {
		return err
	}
	// A value that was large before may now be among the others.
	before, _ := explain.Listed(h.Previous.Groups)
	if hasOthers && slices.ContainsFunc(before, func(value string) bool { return !slices.Contains(listed, value) }) {
		h.Groups, err = e.groups(ctx, h.Scope, h.GroupBy, before)
	}
	return err
}

func (e *Estimator) groups(
	ctx context.Context, s *usage.Scope, by history.GroupBy, keep []string,
) (*history.Groups, error) {
	if len(s.Streams) == 0 {
		return &history.Groups{}, nil
	}
	request := s.Location.Request
	request.Reservations = s.Streams.Where(func(stream usage.Stream) bool { return !stream.Chosen }).Reservations()
	groups, err := e.config.Source.Groups(ctx, history.GroupRequest{Request: request, By: by, Keep: keep})
	if err == nil && !groups.Known {
		err = &ArgumentError{"group_by", "The history has no column for this. Export " + groupColumns[by.Kind] +
			" with the jobs, as the queries in the guide to exporting history do."}
	}
	return groups, err
}

var groupColumns = map[history.GroupKind]string{
	history.ByQuery: "query_info.query_hashes.normalized_literals from JOBS as query_hash",
	history.ByLabel: "labels from JOBS",
	history.ByUser:  "user_email",
}

// groupFindings warns if no job is in any group, as with a mistyped label.
func groupFindings(h *explain.History) []finding.Finding {
	if h.Groups == nil || len(h.Groups.Sums) == 0 {
		return nil
	}
	if listed, _ := explain.Listed(h.Groups); len(listed) > 0 {
		return nil
	}
	return []finding.Finding{finding.NoGroupValues(strings.TrimSuffix(string(h.GroupBy.Kind)+":"+h.GroupBy.Label, ":"))}
}
