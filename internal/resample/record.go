package resample

import (
	"errors"
	"iter"
	"slices"
)

// Record remembers which rows a model was trained on and which it held out, by their fingerprints.
//
// Each list is a Bloom filter, from which no row can be read back. It never forgets a row. It takes about one new
// row in 200 for a known one, or more once it has been added to, and that only keeps such a row from being held out.
type Record struct {
	Trained []filter `json:"trained"` // one for each time that the model was trained
	Held    filter   `json:"held,omitempty"`
}

// With returns the record after one more training. A nil record starts a new one.
func (r *Record) With(trained, held []uint64) *Record {
	next := &Record{Held: newFilter(held)}
	if r != nil {
		next.Trained = append(next.Trained, r.Trained...)
		trained = slices.DeleteFunc(slices.Clone(trained), func(row uint64) bool { return r.Use(row) == Trained })
	}
	if len(trained) > 0 {
		next.Trained = append(next.Trained, newFilter(trained))
	}
	return next
}

// Use returns what was done with a row. Under a nil record, any row may have been trained on.
func (r *Record) Use(fingerprint uint64) Use {
	if r == nil {
		return Trained
	}
	for _, f := range r.Trained {
		if f.has(fingerprint) {
			return Trained
		}
	}
	if r.Held.has(fingerprint) {
		return Held
	}
	return Unused
}

// Check refuses a record from a file that would be slow to consult.
func (r *Record) Check() error {
	const maxTrainings = 10_000
	if r != nil && len(r.Trained) > maxTrainings {
		return errors.New("it records too many trainings")
	}
	return nil
}

type filter []byte

const (
	filterBitsPerRow = 12
	filterHashes     = 5
)

func newFilter(fingerprints []uint64) filter {
	f := make(filter, (filterBitsPerRow*len(fingerprints)+7)/8)
	for _, fingerprint := range fingerprints {
		for bit := range f.bits(fingerprint) {
			f[bit/8] |= 1 << (bit % 8)
		}
	}
	return f
}

func (f filter) has(fingerprint uint64) bool {
	if len(f) == 0 {
		return false
	}
	for bit := range f.bits(fingerprint) {
		if f[bit/8]&(1<<(bit%8)) == 0 {
			return false
		}
	}
	return true
}

// bits yields the bits that stand for a fingerprint.
func (f filter) bits(fingerprint uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for i := range uint64(filterHashes) {
			if !yield(Mix(fingerprint+i) % uint64(8*len(f))) {
				return
			}
		}
	}
}

// Mix scatters the bits of a number, by the finaliser of SplitMix64. Model files depend on it.
func Mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
