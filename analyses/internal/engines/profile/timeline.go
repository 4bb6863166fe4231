package profile

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/shardbook/shardbook/analyses/chart"
	"github.com/shardbook/shardbook/analyses/internal/kineto"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

const (
	mostTimelineRanks = 64
	// The most bars in the page itself, and in the detail that zooming loads. One takes about 17 bytes.
	overviewBars, detailBars = 16_000, 300_000
	mostMarkedSteps          = 200
)

// timelineData is the input of the theme's "lanes" drawing. Times are nanoseconds on one axis.
type timelineData struct {
	End   int64          `json:"end"`
	Kinds []timelineKind `json:"kinds"`
	// Names begins with an entry with no name for each kind. Those stand for several kernels.
	Names []timelineName `json:"names"`
	Lanes []lane         `json:"lanes"`
	Gaps  []timelineGap  `json:"gaps"`
	Steps [][2]int64     `json:"steps"` // the number and the start of each, on the first rank
	// Merged says that some bars stand for several kernels.
	Merged bool `json:"merged"`
}

type timelineKind struct {
	Name string `json:"name"`
	Slot int    `json:"slot"`
	Used bool   `json:"used,omitempty"`
}

type timelineName struct {
	Name string `json:"name,omitempty"`
	Kind int    `json:"kind"`
}

type lane struct {
	Rank   string `json:"rank"`
	Late   bool   `json:"late,omitempty"`
	IsComm bool   `json:"comm,omitempty"`
	// Bars has four numbers for each: the time since the last one's start, its duration, its index
	// into Names, and the percentage of it that was idle.
	Bars []int64 `json:"bars"`
}

type timelineGap struct {
	Lane int    `json:"lane"`
	From int64  `json:"from"`
	To   int64  `json:"to"`
	Op   string `json:"op,omitempty"`
}

// A timeline is being filled, with at most about `room` bars in each lane.
type timeline struct {
	timelineData
	a       *analysis
	room    int
	nameIDs map[timelineName]int
	names   []int // by kernel; 0 until it has one
}

func (a *analysis) newTimeline(room int) *timeline {
	t := &timeline{a: a, room: room, nameIDs: map[timelineName]int{}, names: make([]int, len(a.Kernels))}
	t.Gaps, t.Steps = []timelineGap{}, [][2]int64{}
	for i, k := range a.kinds.all {
		t.Kinds, t.Names = append(t.Kinds, timelineKind{Name: capital(k.name), Slot: k.color}), append(t.Names, timelineName{Kind: i})
	}
	for _, g := range a.groupBy(a.kindName) {
		t.Kinds[a.kindOf[g.kernel]].Used = true
	}
	return t
}

func (a *analysis) timelineBlock(profiles int) report.Block {
	shown, shifts, gaps := a.someRanks(mostTimelineRanks), a.shifts(), a.longestGaps
	lanesEach := 1
	if a.whole.comm > 0 {
		lanesEach = 2
	}
	overview, detail := a.newTimeline(overviewBars/profiles/len(shown)), a.newTimeline(detailBars/profiles/len(shown))
	for _, m := range shown {
		var lanes [2][]event
		all := a.eventsOf(m.rank)
		for _, s := range m.stretches {
			for _, e := range startingIn(all, s) {
				which := 0
				if a.Kernels[e.kernel].Class == kineto.Communicates {
					which = lanesEach - 1
				}
				lanes[which] = append(lanes[which], event{e.start + shifts[m.index], e.end + shifts[m.index], e.kernel})
			}
		}
		for _, t := range []*timeline{overview, detail} {
			t.addRank(m, lanes[:lanesEach], gaps, shifts[m.index])
		}
	}
	rankHeight := min(max(440/len(shown), 16), 8+32*lanesEach)
	drawn := chart.Custom("lanes", "A timeline of what the GPU of each rank ran. "+a.timeSentence(), rankHeight*len(shown)+72, overview.timelineData)
	if overview.Merged {
		drawn.Detail, _ = json.Marshal(detail.timelineData) // it holds only text and whole numbers
	}
	return report.Block{Title: "Timeline", Chart: drawn, Caption: prose.Sentences(
		prose.When(lanesEach > 1, "Each rank has computation above and communication below."), "Drag to zoom in on single kernels.",
		prose.When(len(shown) > 1 && a.meetings != nil, "The ranks' clocks are lined up by the ends of their collectives."),
		prose.When(len(shown) > 1 && a.meetings == nil, "No collectives line up the ranks' clocks, so times across ranks may not agree."),
		prose.When(len(shown) < len(a.measured), "Only %d of the %s are drawn.", len(shown), units.Count(len(a.measured), "rank")),
		prose.When(detail.Merged, "There are too many kernels to draw each, so short ones stay merged; choose fewer steps or ranks to see them."))}
}

func (t *timeline) addRank(m *measured, lanes [][]event, gaps []placedGap, shift int64) {
	for _, g := range gaps {
		if g.measured == m {
			t.Gaps = append(t.Gaps, timelineGap{len(t.Lanes), g.From + shift, g.To + shift, g.op})
		}
	}
	if len(t.Lanes) == 0 && len(m.steps) <= mostMarkedSteps {
		t.Steps = column(m.steps, func(s measuredStep) [2]int64 { return [2]int64{int64(s.Number), max(s.From+shift, 0)} })
	}
	// Communication has few kernels, and leaves the rest of its half to computation.
	rooms := []int{t.room, t.room / 2}
	if len(lanes) > 1 {
		rooms[0] -= min(len(lanes[1]), rooms[1])
	}
	for i, events := range lanes {
		t.Lanes = append(t.Lanes, lane{Rank: m.title, Late: t.a.isLate(m.rank), IsComm: i == 1, Bars: t.bars(events, max(rooms[i], 8))})
	}
}

// bars merges short neighbours if there is no room for every event.
func (t *timeline) bars(events []event, room int) []int64 {
	bars, previous, grain := make([]int64, 0, 4*min(len(events), room)), int64(0), int64(0)
	if len(events) > room {
		// Any two bars that follow each other span more than the grain.
		last := slices.MaxFunc(events, func(a, b event) int { return cmp.Compare(a.end, b.end) })
		grain = 2*(last.end-events[0].start)/int64(room) + 1
	}
	times := make([]int64, len(t.Kinds))
	for len(events) > 0 {
		first, n := events[0], 1
		end, busy := first.end, first.end-first.start
		for ; grain > 0 && n < len(events) && (events[n].end-first.start <= grain || events[n].end <= end); n++ {
			busy += max(events[n].end-max(end, events[n].start), 0)
			end = max(end, events[n].end)
		}
		var name int
		if n == 1 {
			name = t.nameOf(first.kernel)
		} else {
			clear(times)
			for _, e := range events[:n] {
				times[t.a.kindOf[e.kernel]] += e.end - e.start + 1
			}
			name, t.Merged = slices.Index(times, slices.Max(times)), true
		}
		bars = append(bars, first.start-previous, end-first.start, int64(name), 100*(end-first.start-busy)/max(end-first.start, 1))
		events, previous, t.End = events[n:], first.start, max(t.End, end)
	}
	return bars
}

func (t *timeline) nameOf(kernel int) int {
	if t.names[kernel] == 0 {
		name := timelineName{t.a.shortNames[kernel], t.a.kindOf[kernel]}
		if t.nameIDs[name] == 0 {
			t.nameIDs[name], t.Names = len(t.Names), append(t.Names, name)
		}
		t.names[kernel] = t.nameIDs[name]
	}
	return t.names[kernel]
}
