package files

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	isoExample         = "2026-01-31 14:05:09 UTC"
	lastSpreadsheetDay = 100_000
)

var (
	errNotInstant    = errors.New("is not a time. Write it like " + isoExample + ", or export it with UNIX_MILLIS()")
	errAmbiguousDate = errors.New("is ambiguous: the day or the month may come first. Write it like " + isoExample +
		", or use the export as BigQuery wrote it, before a spreadsheet saved it")
	errRounded       = errors.New("was rounded by a spreadsheet. Use the export as BigQuery wrote it")
	errDayNumber     = errors.New("looks like a spreadsheet's day number, which may have lost the seconds. Use the export as BigQuery wrote it")
	errAbsurdInstant = fmt.Errorf("is not a time from %d to %d. Write it like %s, or export the view again", firstYear, lastYear, isoExample)
)

var (
	firstMs = time.Date(firstYear, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	lastMs  = time.Date(lastYear+1, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli() - 1
)

// clock reads instants. One with no zone is in UTC, as bq prints them.
type clock struct {
	date        [len(time.DateOnly)]byte // the last one read, which the next value mostly shares
	dateMs      int64
	lostSeconds bool // a time was written without its seconds
}

// instant returns Unix milliseconds, or null.
func (k *clock) instant(c *cell) (ms int64, err error) {
	if c.numeric {
		return epoch(c.number)
	}
	ms, common := k.common(c.text)
	if !common {
		if n, plain := digits(c.text); plain {
			return epoch(n)
		}
		if c.isNull() {
			return null, nil
		}
		if ms, err = k.formatted(string(c.text)); err != nil {
			return 0, err
		}
	}
	if ms < firstMs || ms > lastMs {
		return 0, errAbsurdInstant
	}
	return ms, nil
}

// epoch tells the unit by the size: the years allowed span less than a factor of 1,000.
func epoch(n int64) (int64, error) {
	switch {
	case n > lastMs*1000:
		n /= 1_000_000
	case n > lastMs:
		n /= 1000
	case n > 0 && n < firstMs:
		n *= 1000
	}
	if n < firstMs || n > lastMs {
		return 0, errAbsurdInstant
	}
	return n, nil
}

// common reads the UTC forms that exports hold by the million, several times faster than time.Parse.
func (k *clock) common(text []byte) (ms int64, ok bool) {
	if len(text) < len(time.DateTime) || text[10] != ' ' && text[10] != 'T' || text[13] != ':' || text[16] != ':' {
		return 0, false
	}
	if date := [len(k.date)]byte(text); date != k.date || k.dateMs == 0 {
		year, okYear := digits(text[:4])
		month, okMonth := digits(text[5:7])
		day, okDay := digits(text[8:10])
		midnight := time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
		if !okYear || !okMonth || !okDay || text[4] != '-' || text[7] != '-' || int64(midnight.Month()) != month {
			return 0, false
		}
		k.date, k.dateMs = date, midnight.UnixMilli()
	}
	hour, okHour := digits(text[11:13])
	minute, okMinute := digits(text[14:16])
	second, okSecond := digits(text[17:19])
	ms, text = k.dateMs+((hour*60+minute)*60+second)*1000, text[19:]
	if len(text) > 0 && text[0] == '.' {
		text = text[1:]
		for unit := int64(100); len(text) > 0 && text[0]-'0' <= 9; unit /= 10 {
			ms, text = ms+int64(text[0]-'0')*unit, text[1:]
		}
	}
	switch string(text) {
	case " UTC", "", "Z", "+00:00", "+00", "+0000":
		return ms, okHour && okMinute && okSecond && hour < 24 && minute < 60 && second < 60
	}
	return 0, false
}

var (
	dateAndTime = regexp.MustCompile(`^(.+?)(?:(?:T|,? +)(\d\d?:\d\d)(:\d\d(?:[.,]\d+)?)? ?([AP]M)? ?(?:Z|(?:ETC/)?UTC|GMT)?(?:([-+]\d\d):?(\d\d)?)?(?: UTC)?)?$`)
	yearLast    = regexp.MustCompile(`^(\d\d?)([-/.])(\d\d?)[-/.](\d\d|\d{4})$`)
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2-Jan-2006", "2-Jan-06", "2 Jan 2006", "2 January 2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Mon, 2 Jan 2006",
	}
	plainSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ")
)

// formatted reads the other forms of an instant.
func (k *clock) formatted(text string) (int64, error) {
	if len(text) > maxValueBytes {
		return 0, errLongValue
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07", "20060102T150405Z0700"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UnixMilli(), nil
		}
	}
	if n, err := decimal(text); err == nil {
		// A spreadsheet shows a long number as 1.79358E+12, which is hours off. The REST API writes no plus.
		if mantissa, _, scientific := strings.Cut(strings.ToUpper(text), "E+"); scientific && len(mantissa) <= len("1.79358") {
			return 0, errRounded
		}
		if n < lastSpreadsheetDay {
			return 0, errDayNumber
		}
		if n < float64(firstMs) {
			n = math.Round(n*1e6) / 1000
		}
		return epoch(int64(max(0, min(n, 1<<62))))
	}
	parts := dateAndTime.FindStringSubmatch(strings.ToUpper(plainSpaces.Replace(text)))
	if parts == nil {
		return 0, errNotInstant
	}
	date, seconds, half := parts[1], parts[3], parts[4]
	layouts, err := layoutsOf(date)
	if err != nil {
		return 0, err
	}
	timeLayout := " 15:04:05 -07:00"
	if half != "" {
		timeLayout = " 3:04:05PM -07:00"
	}
	zone := cmp.Or(parts[5], "+00") + ":" + cmp.Or(parts[6], "00")
	completed := date + " " + cmp.Or(parts[2], "0:00") + cmp.Or(seconds, ":00") + half + " " + zone
	for _, layout := range layouts {
		if t, err := time.Parse(layout+timeLayout, completed); err == nil {
			k.lostSeconds = k.lostSeconds || seconds == ""
			return t.UnixMilli(), nil
		}
	}
	return 0, errNotInstant
}

// layoutsOf returns the ways to read a date. With dots, the day always comes first.
func layoutsOf(date string) ([]string, error) {
	parts := yearLast.FindStringSubmatch(date)
	if parts == nil {
		return dateLayouts, nil
	}
	first, _ := strconv.Atoi(parts[1])
	second, _ := strconv.Atoi(parts[3])
	separator, year := parts[2], "2006"[4-len(parts[4]):]
	switch {
	case separator == "." || first > 12 || first == second:
		return []string{"2" + separator + "1" + separator + year}, nil
	case second > 12:
		return []string{"1" + separator + "2" + separator + year}, nil
	}
	return nil, errAmbiguousDate
}
