package early

import (
	"fmt"
	"slices"
	"testing"
)

// A counter takes the numbers below 10 as its parts. It fails at every part from one on.
type counter struct {
	next          *int
	part, failing int
	panics        bool
	done          []int
}

func (c *counter) Take() bool {
	c.part = *c.next
	*c.next++
	return c.part < 10
}

func (c *counter) Work() error {
	switch {
	case c.panics:
		panic("broken")
	case c.part >= c.failing:
		return fmt.Errorf("part %d", c.part)
	}
	c.done = append(c.done, c.part)
	return nil
}

func TestWorkersAlternateAndTheEarliestErrorWins(t *testing.T) {
	for failing := range 11 {
		first := &counter{next: new(0), failing: failing}
		second := &counter{next: first.next, failing: failing}
		want := fmt.Sprint("part ", failing)
		if failing == 10 {
			want = "<nil>"
		}
		if got := fmt.Sprint(InTurns(first, second)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if !slices.Equal(first.done, []int{0, 2, 4, 6, 8}[:(failing+1)/2]) || !slices.Equal(second.done, []int{1, 3, 5, 7, 9}[:failing/2]) {
			t.Errorf("failing at %d, the workers did %v and %v", failing, first.done, second.done)
		}
	}
}

func TestTheCallerGetsTheSecondWorkersPanic(t *testing.T) {
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	next := new(0)
	t.Error("it returned", InTurns(&counter{next: next, failing: 10}, &counter{next: next, panics: true}))
}
