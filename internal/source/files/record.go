package files

import (
	"encoding/binary"
	"math/bits"
)

// A spooled record is a kind and a job's key, then its file and
//
//	factsRecord:  the id, and each fact
//	heldRecord:   the first second, the count, their address, and the offset and count of the busy ones
//	packedRecord: the first second, the count, the size in bytes, and each second's two amounts
const (
	factsRecord = iota
	heldRecord
	packedRecord
)

// maxHeadBytes bounds a record without its id, facts and seconds.
const maxHeadBytes = 40

// jobKey identifies a job. With the partition, 72 bits of the id's hash count;
// and jobs that collided would be reported as rows that contradict each other.
type jobKey struct {
	id      uint64
	project int64
}

// folded makes a key that a map takes faster.
func (k jobKey) folded() uint64 { return k.id + uint64(k.project)*0x9e3779b97f4a7c15 }

// facts are a job's columns as numbers: amounts, instants, or indexes of words.
type facts [factCount]int64

// appendNumber writes a number that is null or above.
func appendNumber(to []byte, n int64) []byte {
	return binary.AppendUvarint(to, uint64(n+1))
}

func appendHead(to []byte, kind byte, key jobKey, file int) []byte {
	to = binary.LittleEndian.AppendUint64(append(to, kind), key.id)
	return appendNumber(appendNumber(to, key.project), int64(file))
}

// decoder reads what this package wrote. Past the end it reads null.
type decoder struct {
	data []byte
	at   int
}

func (d *decoder) number() int64 {
	n, size := binary.Uvarint(d.data[d.at:])
	d.at += max(0, size)
	return int64(n) - 1
}

func (d *decoder) bytes(size int) []byte {
	d.at += size
	return d.data[d.at-size : d.at]
}

func (d *decoder) head() (kind byte, key jobKey) {
	fixed := d.bytes(9)
	return fixed[0], jobKey{binary.LittleEndian.Uint64(fixed[1:]), d.small()}
}

// small is number for those that mostly fit a byte.
func (d *decoder) small() int64 {
	if b := d.data[d.at]; b < 0x80 {
		d.at++
		return int64(b) - 1
	}
	return d.number()
}

// runHead is what follows the key in a record of seconds.
type runHead struct {
	file, first, count int64
	extent             int64 // the address, or the size in bytes
}

func (d *decoder) runHead() runHead {
	return runHead{d.small(), int64(binary.LittleEndian.Uint32(d.bytes(4))), d.small(), d.small()}
}

// appendFacts writes each in as many bytes as it needs, behind a word with their sizes.
func appendFacts(to []byte, f *facts) []byte {
	start, at, sizes := len(to), len(to)+6, uint64(0)
	room := to[:cap(to)]
	for i, fact := range f {
		size := (bits.Len64(uint64(fact+1)) + 7) / 8
		binary.LittleEndian.PutUint64(room[at:], uint64(fact+1))
		at, sizes = at+size, sizes|uint64(size)<<(4*i)
	}
	binary.LittleEndian.PutUint32(room[start:], uint32(sizes))
	binary.LittleEndian.PutUint16(room[start+4:], uint16(sizes>>32))
	return to[:at]
}

const maxFactsBytes = 6 + 8*int(factCount)

func (d *decoder) facts(f *facts) {
	room, at := d.data[:cap(d.data)], d.at+6
	sizes := binary.LittleEndian.Uint64(room[d.at:])
	for i := range f {
		size := sizes >> (4 * i) & 15
		f[i], at = int64(binary.LittleEndian.Uint64(room[at:])&(1<<(8*size)-1))-1, at+int(size)
	}
	d.at = at
}

// maxSecondBytes is the most that putSecond touches.
const maxSecondBytes = 1 + 8

// putSecond packs two amounts behind a byte with their sizes, and returns how
// much it wrote. Unlike varints, that takes no branch for a processor to mispredict.
func putSecond(to []byte, slotMs, runnable uint32) int {
	first, second := (bits.Len32(slotMs)+7)/8, (bits.Len32(runnable)+7)/8
	to[0] = byte(first | second<<4)
	binary.LittleEndian.PutUint64(to[1:maxSecondBytes], uint64(slotMs)|uint64(runnable)<<(first*8&63))
	return 1 + first + second
}

// getSecond undoes putSecond. The slice's capacity must reach maxSecondBytes.
func getSecond(from []byte) (slotMs, runnable uint32, size int) {
	first, second := uint(from[0]&7), uint(from[0]>>4&7)
	both := binary.LittleEndian.Uint64(from[1:maxSecondBytes])
	return uint32(both & (1<<(first*8) - 1)), uint32(both >> (first * 8) & (1<<(second*8) - 1)), int(1 + first + second)
}
