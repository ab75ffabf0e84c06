// Package cache keeps disposable copies of expensive reads on disk.
package cache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
)

// MaxBytes bounds the folder. The entries used longest ago go first.
const MaxBytes = 2 << 30

// ownFile keeps eviction away from anything else in a folder that the user chose.
var ownFile = regexp.MustCompile(`^[0-9a-f]{64}\.slotestimate(\.\d+)?$`)

// Key names an entry.
type Key [sha256.Size]byte

// NewKey makes a key from everything that the entry's content depends on.
func NewKey(parts ...string) Key { return sha256.Sum256(fmt.Appendf(nil, "%q", parts)) }

// Store is a folder of entries, safe to share between processes. A nil Store holds nothing.
type Store struct {
	dir      string
	maxBytes int64
}

// Open returns the store in dir, or nil if dir is empty.
func Open(dir string) *Store {
	if dir == "" {
		return nil
	}
	return &Store{dir, MaxBytes}
}

func (s *Store) path(key Key) string {
	return filepath.Join(s.dir, hex.EncodeToString(key[:])+".slotestimate")
}

// seal ties the content to its key, so a damaged or misplaced file is a miss.
func seal(key Key, content ...[]byte) []byte {
	hash := xxh3.New()
	for _, part := range content {
		_, _ = hash.Write(part) // a hash takes every write
	}
	sum := hash.Sum128().Bytes()
	return append(sum[:], key[:]...)
}

// Get returns an entry's content, if it is there and whole.
func (s *Store) Get(key Key) ([]byte, bool) {
	if s == nil {
		return nil, false
	}
	stored, err := os.ReadFile(s.path(key))
	sealSize := len(seal(key))
	if err != nil || len(stored) < sealSize || !bytes.Equal(stored[:sealSize], seal(key, stored[sealSize:])) {
		return nil, false
	}
	_ = os.Chtimes(s.path(key), time.Time{}, time.Now()) // only orders eviction
	return stored[sealSize:], true
}

// Put stores some parts as one entry, atomically and readable by the user alone.
// An error costs only time, so callers go on without the entry.
func (s *Store) Put(key Key, content ...[]byte) error {
	var size int64
	for _, part := range content {
		size += int64(len(part))
	}
	if s == nil || size > s.maxBytes/2 {
		return nil
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(s.dir, filepath.Base(s.path(key))+".*")
	if err != nil {
		return err
	}
	for _, part := range append([][]byte{seal(key, content...)}, content...) {
		if err == nil {
			_, err = file.Write(part)
		}
	}
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), s.path(key))
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return s.evict()
}

func (s *Store) evict() error {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && ownFile.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int {
		return cmp.Compare(b.ModTime().UnixNano(), a.ModTime().UnixNano())
	})
	var size int64
	for _, file := range files {
		if size += file.Size(); size > s.maxBytes {
			_ = os.Remove(filepath.Join(s.dir, file.Name())) // another plan may have been first
		}
	}
	return nil
}
