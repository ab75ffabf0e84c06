package files

import (
	"encoding/binary"
	"math/bits"
)

// A spooled record is a kind, a job's key and its file, then either
//
//	factsRecord:   the id, and each fact
//	secondsRecord: the first second, the count, the size, and each second's two amounts
const (
	factsRecord = iota
	secondsRecord
)

// jobKey identifies a job. With the partition, 72 bits of the id's hash count;
// and jobs that collided would be reported as rows that contradict each other.
type jobKey struct {
	id      uint64
	project int64
}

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

func (d *decoder) head() (kind byte, key jobKey, file int) {
	fixed := d.bytes(9)
	key = jobKey{binary.LittleEndian.Uint64(fixed[1:]), d.number()}
	return fixed[0], key, int(d.number())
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
