package dataset

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type contents struct {
	Name         string
	ints, rising []int64
	floats       []float64
	texts        []string
}

func randomContents(r *rand.Rand) contents {
	s := contents{Name: "run \"1\""}
	for range r.IntN(40) {
		s.ints = append(s.ints, []int64{0, -1, math.MinInt64, math.MaxInt64, r.Int64()}[r.IntN(5)])
		s.rising = append(s.rising, []int64{math.MinInt64, math.MaxInt64, r.Int64N(100)}[r.IntN(3)])
		s.floats = append(s.floats, []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), r.NormFloat64()}[r.IntN(4)])
		s.texts = append(s.texts, []string{"", "a", "\xff\x00", "größe"}[r.IntN(4)])
	}
	return s
}

func (s contents) pack(t *testing.T) []byte {
	p := NewPacker(s)
	p.Ints(s.ints)
	p.Rising(s.rising)
	p.Floats(s.floats)
	p.Texts(s.texts)
	packed, err := p.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	return packed
}

func unpackContents(packed []byte) (s contents, err error) {
	u := NewUnpacker(packed, &s)
	s.ints, s.rising, s.floats, s.texts = u.Ints(), u.Rising(), u.Floats(), u.Texts()
	return s, u.Err()
}

func TestPackedValuesComeBackExactly(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	sameBits := func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
	for range 100 {
		want := randomContents(r)
		got, err := unpackContents(want.pack(t))
		if err != nil || got.Name != want.Name || !slices.Equal(got.ints, want.ints) || !slices.Equal(got.rising, want.rising) ||
			!slices.EqualFunc(got.floats, want.floats, sameBits) || !slices.Equal(got.texts, want.texts) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestCutOrLongerDataIsDamaged(t *testing.T) {
	packed := randomContents(rand.New(rand.NewPCG(3, 4))).pack(t)
	for end := range packed {
		if _, err := unpackContents(packed[:end]); !errors.Is(err, ErrDamaged) {
			t.Fatalf("the first %d of %d bytes gave %v", end, len(packed), err)
		}
	}
	if _, err := unpackContents(append(packed, 0)); !errors.Is(err, ErrDamaged) {
		t.Errorf("one byte too many gave %v", err)
	}
}
