package prose_test

import (
	"slices"
	"testing"

	"github.com/shardbook/shardbook/analyses/internal/prose"
)

func TestTextSortsAsPeopleCount(t *testing.T) {
	want := []string{
		"", "0.25", "0.5", "1B", "1.25B", "1.5B", "2-1", "2-10", "3.9", "3.10", "10-0", "10.0.0.9", "10.0.0.10", "900 rows", "100,000 rows", "1,000,000 rows",
		"awq", "BF16", "host9", "host10",
	}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, prose.Compare); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
