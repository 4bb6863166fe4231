package factor

import (
	"slices"
	"testing"
)

func TestAgreesWithTrialDivision(t *testing.T) {
	for n := 1; n <= 200; n++ {
		var want []int
		shared := 1
		for d := 1; d <= n; d++ {
			if n%d != 0 {
				continue
			}
			if want = append(want, d); 60%d == 0 {
				shared = d
			}
		}
		if got := Divisors(n); !slices.Equal(got, want) || GCD(n, 60) != shared {
			t.Errorf("%d has the divisors %v, and shares %d with 60", n, got, GCD(n, 60))
		}
	}
}
