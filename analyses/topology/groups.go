package topology

import "iter"

func (l *Layout) digit(axis Axis) digit {
	switch axis {
	case EP:
		return *l.expert.along(EP)
	case ETP:
		return *l.expert.along(TP)
	case EDP:
		return *l.expert.along(DP)
	}
	return *l.dense.along(axis)
}

// Size counts the members of each group of an axis. Without experts, ETP is TP and EDP is DP.
func (l *Layout) Size(axis Axis) int { return l.digit(axis).size }

// Stride is the difference in rank between neighbours in a group.
func (l *Layout) Stride(axis Axis) int { return l.digit(axis).stride }

// Coordinate gives a working rank's place in its group, from 0: its replica for DP, its stage for PP.
func (l *Layout) Coordinate(axis Axis, rank int) int {
	d := l.digit(axis)
	return rank / d.stride % d.size
}

// Group lists, ascending, the ranks in the same group as a working rank.
func (l *Layout) Group(axis Axis, rank int) []int {
	d := l.digit(axis)
	first := rank - l.Coordinate(axis, rank)*d.stride
	ranks := make([]int, d.size)
	for i := range ranks {
		ranks[i] = first + i*d.stride
	}
	return ranks
}

// Leaders yields the lowest rank of every group of an axis, ascending.
func (l *Layout) Leaders(axis Axis) iter.Seq[int] {
	d, working := l.digit(axis), l.Working()
	return func(yield func(int) bool) {
		for block := 0; block < working; block += d.size * d.stride {
			for first := block; first < block+d.stride; first++ {
				if !yield(first) {
					return
				}
			}
		}
	}
}

// CrossesNodes reports, in constant time, whether any group of an axis touches more than one node.
func (l *Layout) CrossesNodes(axis Axis) bool {
	// Groups interleave within blocks of size × stride ranks, so a node's edge cuts a group
	// unless it is also a block's edge.
	d := l.digit(axis)
	return d.size > 1 && l.Working() > l.gpusPerNode && l.gpusPerNode%(d.size*d.stride) != 0
}

// CrossNodeGroups counts the groups of an axis that touch more than one node. It visits every group.
func (l *Layout) CrossNodeGroups(axis Axis) int {
	d, count := l.digit(axis), 0
	for first := range l.Leaders(axis) {
		if l.Node(first) != l.Node(first+(d.size-1)*d.stride) {
			count++
		}
	}
	return count
}

// NodesPerGroup is the most nodes that one group of an axis touches.
// Its cost depends on the size of a node, not of the cluster.
func (l *Layout) NodesPerGroup(axis Axis) int {
	d, perNode := l.digit(axis), l.gpusPerNode
	if d.stride >= perNode {
		return d.size
	}
	// The widest group is the one that starts latest in its node. Where blocks start within
	// a node repeats after at most a node's worth of them.
	block, latest := d.size*d.stride, 0
	for i := range min(l.Working()/block, perNode) {
		latest = max(latest, min(i*block%perNode+d.stride, perNode)-1)
	}
	return (latest+(d.size-1)*d.stride)/perNode + 1
}

// MembersPerNode is how many members of a group share a node, on average, in the group of the axis
// that touches most nodes. It is a whole number when groups and nodes line up, and as cheap
// as NodesPerGroup.
func (l *Layout) MembersPerNode(axis Axis) float64 {
	return float64(l.Size(axis)) / float64(l.NodesPerGroup(axis))
}
