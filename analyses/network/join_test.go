package network

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestJoiningEqualsAddingEachTransfer(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	transfers := slices.Concat(bursty(random, 50, 900), bursty(random, 9, 4000), []Transfer{{Bytes: 77, Src: "new", Op: "allreduce", GroupSize: 8}})
	want := analysed(t, transfers, usual)
	for _, cut := range []int{0, 1, chunkLength - 1, chunkLength, chunkLength + 1, len(transfers) - 9, len(transfers) - 5} {
		const addedAfter = 5
		joined, other := traceOf(t, transfers[:cut]), traceOf(t, transfers[cut:len(transfers)-addedAfter])
		for _, next := range []*Trace{other, traceOf(t, transfers[len(transfers)-addedAfter:])} {
			if err := joined.Join(next); err != nil || next.Len() != 0 {
				t.Fatalf("cut at %d: %d are left, and the error is %v", cut, next.Len(), err)
			}
		}
		got, err := Analyse(joined, usual)
		if err != nil || !reflect.DeepEqual(got, want) || !slices.Equal(slices.Collect(joined.All()), transfers) {
			t.Errorf("cut at %d: the transfers or their analysis differ, or %v", cut, err)
		}
	}
}

func TestJoinKeepsTheLimits(t *testing.T) {
	sizes := make([]Transfer, maxDistinct)
	for i := range sizes {
		sizes[i].Bytes = int64(i)
	}
	for want, transfers := range map[string][]Transfer{"8 EiB": {{Bytes: math.MaxInt64}}, "distinct sizes": sizes} {
		err := traceOf(t, transfers).Join(traceOf(t, []Transfer{{Bytes: maxDistinct}}))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
