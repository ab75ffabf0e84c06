package table

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Null stands for NULL among amounts and times, none of which is negative.
const Null = -1

// cell is one value of a row: a number where the format has types, or else text. The zero cell is NULL.
type cell struct {
	text    []byte
	number  int64
	numeric bool
}

func (c *cell) isNull() bool {
	switch string(c.text) {
	case "":
		return !c.numeric
	case "NULL", "null", "Null", "(null)", "[NULL]", "<null>", "<NULL>", `\N`, "None", "none", "nil", "<nil>",
		"NaN", "nan", "NaT", "NA", "<NA>", "N/A", "n/a", "#N/A":
		return true
	}
	return false
}

// literal returns the value as it was written, even if that spells NULL.
func (c *cell) literal() []byte {
	if c.numeric {
		return strconv.AppendInt(nil, c.number, 10)
	}
	return c.text
}

// These errors complete a sentence that starts with a column's name and value.
var (
	ErrMissing = errors.New("is empty, but every row needs it. Remove the row, or export the view again")
	ErrHuge    = errors.New("is far above any real amount. Correct it, or export the view again")
	ErrRounded = errors.New("was rounded by a spreadsheet. Use the export as BigQuery wrote it")

	errNotAmount  = errors.New("is not a whole number. Correct it, or export the view again")
	errNegative   = errors.New("is negative, which BigQuery never reports. Correct it, or export the view again")
	errNotBoolean = errors.New("is neither true nor false. Correct it, or export the view again")
	errGrouping   = errors.New("is ambiguous: its separator may mark thousands or decimals. " +
		"Save the file without thousands separators")
	errLongValue = fmt.Errorf("is longer than the limit of %d bytes. "+
		"Check that the columns line up with the header", maxValueBytes)
)

// amount returns a whole number from zero to largest, or Null.
func (c *cell) amount(largest int64, decimalComma bool) (n int64, err error) {
	switch {
	case c.numeric:
		n = c.number
	case len(c.text) == 0, c.text[0] > '9' && c.isNull(), c.text[0] == '(' && c.isNull():
		// A spreadsheet's #N/A is left out, because it is a formula that failed.
		return Null, nil
	default:
		var bare bool
		if n, bare = bareNumber(c.text); !bare {
			n, err = formattedAmount(string(c.text), decimalComma)
		}
	}
	switch {
	case err != nil:
		return 0, err
	case n < 0:
		return 0, errNegative
	case n > largest:
		return 0, ErrHuge
	}
	return n, nil
}

// bareNumber reads a whole number that has no separators. Pandas ends it with ".0" in a column that has a NULL.
func bareNumber(text []byte) (_ int64, ok bool) {
	n, err := strconv.Atoi(string(bytes.TrimSuffix(text, []byte(".0"))))
	return int64(n), err == nil
}

var (
	groupedNumber = regexp.MustCompile(
		`^[-+]?[1-9]\d{0,2}((,\d{3})+(\.0+)?|(\.\d{3})+(,0+)?|([ '’_\x{a0}\x{202f}]\d{3})+([.,]0+)?)$`)
	decimalNumber = regexp.MustCompile(`^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$`)
)

// formattedAmount reads a number as notebooks and spreadsheets write it. Exports with thousands
// separators are a released form of input, and no library tells when one is ambiguous.
func formattedAmount(number string, decimalComma bool) (int64, error) {
	if len(number) > maxValueBytes {
		return 0, errLongValue
	}
	if groups := groupedNumber.FindStringSubmatch(number); groups != nil {
		oneSeparator := len(groups[1]) == len(",000")
		if oneSeparator && (groups[1][0] == '.' || groups[1][0] == ',' && decimalComma) {
			return 0, errGrouping
		}
		if number[0] == '-' {
			return 0, errNegative
		}
		number = Spelling(strings.TrimSuffix(number, groups[3]+groups[5]+groups[7]))
	}
	value, err := decimal(number)
	if err != nil || math.Abs(value-math.Round(value)) > 1e-6 {
		return 0, errNotAmount
	}
	return int64(math.Round(max(-1, min(value, 1<<62)))), nil
}

func decimal(number string) (float64, error) {
	if !decimalNumber.MatchString(number) {
		return 0, errNotAmount
	}
	return strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64)
}

// boolean returns 0, 1 or Null.
func (c *cell) boolean() (int64, error) {
	if c.isNull() {
		return Null, nil
	}
	switch strings.ToLower(string(c.literal())) {
	case "false", "f", "no", "n", "0", "0.0":
		return 0, nil
	case "true", "t", "yes", "y", "1", "1.0":
		return 1, nil
	}
	return 0, errNotBoolean
}
