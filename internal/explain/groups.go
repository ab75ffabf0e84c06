package explain

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
	"github.com/slotestimate/terraform-provider-slotestimate/internal/result"
)

// Listed returns the values that some groups tell apart, sorted, and whether they sum any others.
func Listed(groups *history.Groups) (values []string, hasOthers bool) {
	listed := map[string]bool{}
	for key := range groups.Sums {
		listed[key.Value], hasOthers = true, hasOthers || key.Other
	}
	delete(listed, "")
	return slices.Sorted(maps.Keys(listed)), hasOthers
}

var address = regexp.MustCompile(`[\pL\pN._%+-]+@[\pL\pN-]+(\.[\pL\pN-]+)+`)

// maxNameBytes is more than any address, and BigQuery's hashes and labels are shorter still.
const maxNameBytes = 256

// nameOf returns the key in a result of a value, which is a user's text.
func nameOf(value string, kind history.GroupKind) string {
	switch value {
	case "":
		return result.NoValue
	case result.NoValue, result.Others, result.Unused:
		return strconv.Quote(value)
	}
	if kind != history.ByUser {
		value = address.ReplaceAllString(value, "(an address)")
	}
	// Terraform normalizes keys, and of two that became one it would keep only one cost.
	return norm.NFC.String(strings.ToValidUTF8(value[:min(len(value), maxNameBytes)], "\uFFFD"))
}

// groupLedger has an entry for each group, reservation and day. Its sums are exact even where the jobs are a sample.
func groupLedger(h History) *ledger {
	values, _ := Listed(h.Groups)
	names, numbers := []string{result.Others, result.NoValue}, map[string]int32{"": 1}
	for _, value := range values {
		names, numbers[value] = append(names, nameOf(value, h.GroupBy.Kind)), int32(len(names))
	}
	reservations := h.Scope.Streams.Reservations()
	type key struct{ name, reservation, day int32 }
	sums := map[key]history.ProjectTotals{}
	for group, work := range h.Groups.Sums {
		k := key{numbers[group.Value], int32(slices.Index(reservations, group.Reservation)), int32(group.Day / history.Day)}
		if group.Other {
			k.name = 0
		}
		if h.covers(group.Reservation, group.Project) {
			sums[k] = sums[k].Plus(work)
		}
	}
	l, entryOf := newLedger(h), map[key]int32{}
	for _, k := range slices.SortedFunc(maps.Keys(sums), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.reservation, b.reservation), cmp.Compare(a.day, b.day))
	}) {
		entryOf[k] = int32(len(l.entries))
		l.entries = append(l.entries, entry{
			heading{names[k.name], reservations[k.reservation], int64(k.day) * history.Day}, amounts{work: sums[k]},
		})
	}
	set, period := h.Jobs, h.Scope.Location.Window().Period
	places := make([]int32, len(set.Reservations))
	for i, name := range set.Reservations {
		places[i] = int32(slices.Index(reservations, name))
	}
	for i, job := range h.jobs {
		k := key{numbers[h.GroupBy.ValueOf(&set.Tags, job)], places[job.Reservation], int32(dayOf(job, period) / history.Day)}
		if index, found := entryOf[k]; found {
			l.of[i] = index
		}
	}
	return l
}

func byGroup(h History, now, before *costs) map[string]result.Group {
	if now.groups == nil {
		return nil
	}
	var previous map[string]amounts
	histories := []History{h}
	if before != nil {
		previous, histories = before.groups.byName(), []History{*h.Previous, h}
	}
	examples := map[string]string{}
	for _, window := range histories {
		for _, value := range slices.Sorted(maps.Keys(window.Groups.Examples)) {
			examples[nameOf(value, h.GroupBy.Kind)] = nameOf(window.Groups.Examples[value], history.ByQuery)
		}
	}
	groups := map[string]result.Group{}
	for key, share := range shares(h, now.groups, now.known, previous, groupKeys(now.groups.byName(), previous)) {
		groups[key] = result.Group{Share: share, ExampleJobID: textOrNull(examples[key])}
	}
	return groups
}

// groupKeys lists the groups that cost the most in either window, and sums the rest under result.Others.
func groupKeys(windows ...map[string]amounts) map[string]string {
	cost, slotMs := map[string]float64{}, map[string]int64{}
	for _, byName := range windows {
		for name, own := range byName {
			cost[name], slotMs[name] = max(cost[name], own.charge.Total()), max(slotMs[name], own.work.SlotMs)
		}
	}
	keys := map[string]string{}
	for _, name := range []string{result.NoValue, result.Others, result.Unused} {
		keys[name] = name
		delete(cost, name)
	}
	for rank, name := range slices.SortedFunc(maps.Keys(cost), func(a, b string) int {
		return cmp.Or(cmp.Compare(cost[b], cost[a]), cmp.Compare(slotMs[b], slotMs[a]), cmp.Compare(a, b))
	}) {
		keys[name] = name
		if rank >= result.MaxGroups {
			keys[name] = result.Others
		}
	}
	return keys
}
