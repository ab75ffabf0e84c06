package columnar

import "errors"

// Runs cost a file nothing, so what lists may expand to is bounded.
const maxListBytes = 256 << 20

var errLongLists = errors.New("its lists are impossibly long")

// readLists reads all the pages as one, because a list may go on in the next.
// Each list becomes one text, with slashes between its elements.
func (c *Column) readLists() error {
	if c.valuesLeft = c.pages.chunk.NumValues; c.valuesLeft > maxListBytes {
		return errLongLists
	}
	joined := &Values{Offsets: []uint32{0}}
	for c.valuesLeft > 0 || joined.Len() == 0 {
		if err := c.readPage(); err != nil {
			return err
		}
		var elements, levels Seeker
		for i := range c.Rows() {
			if levels.Index(&c.repeats, i) > 0 && joined.Len() > 0 {
				joined.Text, joined.Offsets = append(joined.Text, '/'), joined.Offsets[:joined.Len()]
			}
			if index := elements.Index(&c.Runs, i); index != Null {
				joined.Text = c.Values.appendTo(joined.Text, index)
			}
			if joined.Offsets = append(joined.Offsets, uint32(len(joined.Text))); len(joined.Text)+8*len(joined.Offsets) > maxListBytes {
				return errLongLists
			}
		}
	}
	c.Values, c.Fresh = joined, true
	c.inOrder(joined.Len())
	return nil
}
