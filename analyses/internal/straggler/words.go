package straggler

import (
	"fmt"
	"strconv"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// Numbered replaces the index of each late rank by its number.
func (v Verdict) Numbered(number func(index int) int) Verdict {
	late := make([]Late, len(v.Late))
	for i, each := range v.Late {
		late[i] = each
		late[i].Rank = number(each.Rank)
	}
	v.Late = late
	return v
}

// SetValues sets `straggler`, and `stragglers`, which is 0 only if all of the given number of ranks could be judged.
func (v Verdict) SetValues(to *report.Answer, prefix string, ranks int) {
	var first, count any
	if len(v.Late) > 0 {
		first = v.Late[0].Rank
	}
	if len(v.Late) > 0 || v.Compared == ranks && ranks > 1 {
		count = len(v.Late)
	}
	to.Set(prefix+"straggler", first, units.Index)
	to.Set(prefix+"stragglers", count, "")
}

// Finding names the late ranks and gives the evidence, as a sentence without its full stop.
// There must be a late rank.
func (v Verdict) Finding() string {
	first := v.Late[0]
	evidence := fmt.Sprintf("%s of %s", units.Format(float64(first.Times), ""), units.Count(first.Of, "collective"))
	if first.OnlyLong {
		evidence += " with a long wait"
	}
	if len(v.Late) == 1 {
		return fmt.Sprintf("Rank %d is the straggler: it comes last to %s", first.Rank, evidence)
	}
	numbers := make([]string, len(v.Late))
	for i, late := range v.Late {
		numbers[i] = strconv.Itoa(late.Rank)
	}
	list := prose.Some(numbers)
	if len(numbers) <= 8 {
		list = prose.List(numbers, "and")
	}
	return fmt.Sprintf("Ranks %s are stragglers. Rank %d comes late to %s", list, first.Rank, evidence)
}
