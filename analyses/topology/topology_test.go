package topology

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// The constant-time answers must agree with a count over every group.
func TestShortcutsAgreeWithEnumeration(t *testing.T) {
	random, laidOut := rand.New(rand.NewPCG(1, 2)), 0
	for range 3000 {
		order := []string{"tp", "cp", "ep", "dp", "pp"}
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		size := func(most int) int { return 1 + random.IntN(most) }
		c := Config{Nodes: size(16), GPUsPerNode: size(12), TP: size(6), CP: size(3), PP: size(4), EP: size(3), Order: strings.Join(order, "-")}
		l, err := New(c)
		if err != nil {
			continue
		}
		laidOut++
		for _, axis := range l.Axes() {
			var all []int
			crossing, widest := 0, 0
			for first := range l.Leaders(axis) {
				group, nodes := l.Group(axis, first), map[int]bool{}
				for place, rank := range group {
					nodes[l.Node(rank)] = true
					if l.Coordinate(axis, rank) != place || !slices.Equal(l.Group(axis, rank), group) {
						t.Fatalf("%+v: rank %d is not at home in its %s group %v", c, rank, axis, group)
					}
				}
				all, widest, crossing = append(all, group...), max(widest, len(nodes)), crossing+min(len(nodes)-1, 1)
			}
			slices.Sort(all)
			if len(all) != l.Working() || all[len(all)-1] != l.Working()-1 || len(slices.Compact(all)) != l.Working() {
				t.Fatalf("%+v: the %s groups do not share out the working ranks", c, axis)
			}
			if l.CrossNodeGroups(axis) != crossing || l.CrossesNodes(axis) != (crossing > 0) || l.NodesPerGroup(axis) != widest {
				t.Fatalf("%+v %s: %d groups cross (%t) over %d nodes; counted %d over %d",
					c, axis, l.CrossNodeGroups(axis), l.CrossesNodes(axis), l.NodesPerGroup(axis), crossing, widest)
			}
		}
	}
	if laidOut < 500 {
		t.Errorf("only %d layouts were valid", laidOut)
	}
}

func FuzzOrder(f *testing.F) {
	for _, order := range append(Presets(), "", "dp pp,TP", "ep-cp-tp-pp") {
		f.Add(order)
	}
	f.Fuzz(func(t *testing.T, order string) {
		c := Config{Nodes: 4, GPUsPerNode: 8, TP: 2, PP: 2, EP: 2, Order: order}
		if l, err := New(c); err == nil {
			c.Order = l.Order()
			if again, err := New(c); err != nil || again.dense != l.dense || again.expert != l.expert {
				t.Fatalf("%q and %q differ: %v", order, c.Order, err)
			}
		}
	})
}

func BenchmarkLayout(b *testing.B) {
	for b.Loop() {
		l, err := New(Config{Nodes: 2048, GPUsPerNode: 8, TP: 4, CP: 2, PP: 16, Order: "megatron"})
		if err != nil || l.MembersPerNode(CP) != 2 {
			b.Fatal(err)
		}
	}
}
