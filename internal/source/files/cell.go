package files

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

// null stands for NULL among amounts, instants and name indexes, none of which is negative.
const null = history.Unknown

// cell is one value of a row: a number where the format has types, or else text. The zero cell is NULL.
type cell struct {
	text    []byte
	number  int64
	numeric bool
}

func (c *cell) isNull() bool {
	if len(c.text) == 0 {
		return !c.numeric
	}
	return len(c.text) <= len("(null)") && spellsNull(c.text)
}

func spellsNull(text []byte) bool {
	switch string(text) {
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

var (
	errNotAmount   = errors.New("is not a whole number. Correct it, or export the view again")
	errNegative    = errors.New("is negative, which BigQuery never reports. Correct it, or export the view again")
	errHuge        = errors.New("is far above any real amount. Correct it, or export the view again")
	errGrouping    = errors.New("is ambiguous: its separator may mark thousands or decimals. Save the file without thousands separators")
	errNotBoolean  = errors.New("is neither true nor false. Correct it, or export the view again")
	errMissing     = errors.New("is empty, but every row needs it. Remove the row, or export the view again")
	errLongValue   = fmt.Errorf("is longer than the limit of %d bytes. Check that the columns line up with the header", maxValueBytes)
	errUnknownWord = errors.New("is not one of BigQuery's values for it. Correct it, or export the view again")
)

// amount returns a whole number from zero to largest, or null.
func (c *cell) amount(largest int64, decimalComma bool) (n int64, err error) {
	if len(c.text) == 0 && !c.numeric {
		return null, nil
	}
	plain := c.numeric
	if n = c.number; !plain {
		n, plain = digits(c.text)
	}
	if !plain {
		if c.isNull() && c.text[0] != '#' { // #N/A is a formula that failed
			return null, nil
		}
		if n, err = formattedAmount(c.text, decimalComma); err != nil {
			return 0, err
		}
	}
	switch {
	case n < 0:
		return 0, errNegative
	case n > largest:
		return 0, errHuge
	}
	return n, nil
}

// digits reads up to 18 digits, which cannot overflow.
func digits(text []byte) (n int64, ok bool) {
	for _, b := range text {
		if b -= '0'; b > 9 {
			return 0, false
		}
		n = n*10 + int64(b)
	}
	return n, len(text) > 0 && len(text) <= 18
}

var (
	groupedNumber = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((,\d{3})+(\.0+)?|(\.\d{3})+(,0+)?|([ '’_\x{a0}\x{202f}]\d{3})+([.,]0+)?)$`)
	decimalNumber = regexp.MustCompile(`^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$`)
)

// formattedAmount reads a number as notebooks and spreadsheets write it.
func formattedAmount(text []byte, decimalComma bool) (int64, error) {
	if n, plain := digits(bytes.TrimSuffix(text, []byte(".0"))); plain {
		return n, nil
	}
	if len(text) > maxValueBytes {
		return 0, errLongValue
	}
	number := string(text)
	if groups := groupedNumber.FindStringSubmatch(number); groups != nil {
		oneSeparator := len(groups[1]) == len(",000")
		if oneSeparator && (groups[1][0] == '.' || groups[1][0] == ',' && decimalComma) {
			return 0, errGrouping
		}
		number = spelling(strings.TrimSuffix(number, groups[3]+groups[5]+groups[7]))
		if text[0] == '-' {
			return 0, errNegative
		}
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

// boolean returns 0, 1 or null.
func (c *cell) boolean() (int64, error) {
	if c.isNull() {
		return null, nil
	}
	var lower [8]byte
	switch string(appendLower(lower[:0], c.literal())) {
	case "false", "f", "no", "n", "0", "0.0":
		return 0, nil
	case "true", "t", "yes", "y", "1", "1.0":
		return 1, nil
	}
	return 0, errNotBoolean
}

// appendLower spares the allocation that bytes.ToLower would make for each job.
func appendLower(to, text []byte) []byte {
	for _, b := range text {
		if 'A' <= b && b <= 'Z' {
			b += 'a' - 'A'
		}
		to = append(to, b)
	}
	return to
}
