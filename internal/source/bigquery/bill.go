package bigquery

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// dayBill is one day's minutes, by reservation and ascending.
type dayBill map[string][]history.BilledMinute

// readBill returns the window's minutes of the reservations that a request names.
func (s *source) readBill(ctx context.Context, request history.Request) (map[string][]history.BilledMinute, error) {
	billed := map[string][]history.BilledMinute{}
	names := slices.DeleteFunc(asSet(request.Reservations), func(name string) bool { return name == history.OnDemand })
	if len(names) == 0 {
		return billed, nil
	}
	bills := dayReader[dayBill]{query: s.timelineQuery("bill", daysOf(request.Window)), decode: decodeBill}
	reads, err := bills.read(ctx, s, &s.bills)
	for _, day := range bills.days {
		for _, name := range names {
			if minutes := history.MinutesIn(request.Window, reads[day].content[name]); len(minutes) > 0 {
				billed[name] = append(billed[name], minutes...)
			}
		}
	}
	return billed, err
}

func decodeBill(lines []string) (dayBill, error) {
	bill := dayBill{}
	for _, line := range lines {
		f := &fields{line: line}
		name := strings.Clone(f.text())
		var minutes []history.BilledMinute
		for f.more() {
			minutes = append(minutes, history.BilledMinute{
				Start: f.amount(), SlotSeconds: f.amount(), Exact: f.flag(), Borrowed: f.amount(), Lent: f.amount(),
			})
		}
		if f.err != nil {
			return nil, f.err
		}
		slices.SortFunc(minutes, func(a, b history.BilledMinute) int { return cmp.Compare(a.Start, b.Start) })
		bill[name] = minutes
	}
	return bill, nil
}
