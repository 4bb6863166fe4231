package early

import (
	"errors"
	"slices"
	"testing"
)

// relayUpTo passes the numbers below 1,000 in batches of 7, to a function that fails at one of them.
func relayUpTo(failing int) (taken []int, err error) {
	relay := NewRelay(func(batch *[]int) error {
		if at := slices.Index(*batch, failing); at >= 0 {
			taken = append(taken, (*batch)[:at]...)
			return errors.ErrUnsupported
		}
		taken = append(taken, *batch...)
		return nil
	}, func(batch *[]int) { *batch = Emptied(*batch) })
	for number := 0; number < 1000 && relay.Filling != nil; number++ {
		if *relay.Filling = append(*relay.Filling, number); len(*relay.Filling) == 7 {
			relay.Pass()
		}
	}
	err = relay.Finish()
	return taken, err
}

func TestARelayKeepsTheOrderAndStopsAtTheFirstError(t *testing.T) {
	for _, failing := range []int{0, 6, 7, 500, 990, 999, 1000} {
		taken, err := relayUpTo(failing)
		if len(taken) != failing || !slices.IsSorted(taken) || (err != nil) != (failing < 1000) {
			t.Errorf("failing at %d, it took %d numbers and gave %v", failing, len(taken), err)
		}
	}
}
