package schedule

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(a, b, 1) }

// A trial is one random scenario that the strategy accepts.
type trial struct {
	Strategy
	Shape
	Times
	*Timeline
}

func (c *trial) run(t *testing.T, times Times) *Timeline {
	t.Helper()
	timeline, err := c.Timeline.Schedule.Simulate(times)
	if err != nil {
		t.Fatal(err)
	}
	return timeline
}

// backward is the time of a full backward under the trial's strategy.
func (c *trial) backward() float64 {
	if c.Splits() {
		return c.InputGradient + c.WeightGradient
	}
	return c.Backward
}

// forTrials runs check on random scenarios of every strategy, once adjust has had its say.
func forTrials(t *testing.T, adjust func(*trial, *rand.Rand), check func(*testing.T, *trial)) {
	for seed, strategy := range Strategies() {
		t.Run(string(strategy), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			time := func() float64 { return 0.1 + 3*random.Float64() }
			for done := 0; done < 120; {
				p := 1 + random.IntN(8)
				c := &trial{
					Strategy: strategy,
					Shape:    Shape{Devices: p, Stages: p * (1 + random.IntN(4)), Microbatches: 1 + random.IntN(30), GroupSize: 1 + random.IntN(12)},
					Times:    Times{Forward: time(), Backward: time(), InputGradient: time(), WeightGradient: time()},
				}
				adjust(c, random)
				order, err := strategy.Schedule(c.Shape)
				if err != nil {
					continue
				}
				c.Timeline, err = order.Simulate(c.Times)
				if _, stuck := errors.AsType[*DeadlockError](err); stuck {
					m, g := c.Microbatches, c.GroupSize
					if !strategy.Interleaves() || g >= m || g >= p && (m%g == 0 || m%g >= p) {
						t.Fatalf("%+v must not deadlock: %v", c.Shape, err)
					}
					continue
				} else if err != nil {
					t.Fatal(err)
				}
				if check(t, c); t.Failed() {
					t.Fatalf("in %+v, %+v", c.Shape, c.Times)
				}
				done++
			}
		})
	}
}

// roughen adds latency, uneven stages and, half of the time, a gain or loss from overlap.
func roughen(c *trial, random *rand.Rand) {
	c.Latency, c.FirstExtra, c.LastExtra = random.Float64(), random.Float64(), random.Float64()
	c.Overlapped = float64(random.IntN(2)) * (0.1 + 6*random.Float64())
	for range c.Strategy.Stages(c.Shape) {
		c.StageScale = append(c.StageScale, 0.5+random.Float64())
	}
}

func TestEveryOpRunsOnceAsEarlyAsItCan(t *testing.T) {
	forTrials(t, roughen, func(t *testing.T, c *trial) {
		s := c.Timeline.Schedule
		if checked, err := New(s.Devices); err != nil || checked.Stages != s.Stages || checked.Microbatches != c.Microbatches || checked.Split != s.Split {
			t.Errorf("checked as %+v, %v", checked, err)
		}
		places := map[Op]Place{}
		_ = s.eachOp(func(at Place, op Op) string { places[op] = at; return "" })
		for device, slots := range s.Devices {
			free := 0.0
			for i, span := range c.Spans[device] {
				earliest := free
				for _, op := range slots[i].Ops() {
					stage, j := op.Stage, op.Microbatch
					needs := []Op{{stage, j, Forward}, {stage + 1, j, Backward}, {stage + 1, j, InputGradient}}
					switch op.Kind {
					case Forward:
						needs = []Op{{stage - 1, j, Forward}}
					case WeightGradient:
						needs = []Op{{stage, j, InputGradient}}
					}
					for _, need := range needs {
						if at, exists := places[need]; exists && at.Device == device {
							earliest = max(earliest, c.Spans[at.Device][at.Index].End)
						} else if exists {
							earliest = max(earliest, c.Spans[at.Device][at.Index].End+c.Latency)
						}
					}
				}
				if free = span.End; span.Start != earliest || span.End <= span.Start || span.End > c.Total {
					t.Errorf("%v runs %v, and could start at %v", &slots[i], span, earliest)
				}
			}
		}
	})
}

func TestWorkIsConserved(t *testing.T) {
	forTrials(t, roughen, func(t *testing.T, c *trial) {
		busy := 0.0
		for device := range c.Spans {
			busy += c.Busy(device)
		}
		if c.Overlapped == 0 && !near(busy, float64(c.Devices)*c.Ideal) {
			t.Errorf("busy for %v, with an ideal time of %v", busy, c.Ideal)
		}
		if idle := c.IdleFraction(); idle < 0 || idle >= 1 || c.LongestSpan() > c.Total {
			t.Errorf("idle fraction %v, span %v of %v", idle, c.LongestSpan(), c.Total)
		}
	})
}

func TestTotalScalesWithTimesAndNeverFallsAsOneRises(t *testing.T) {
	forTrials(t, func(c *trial, random *rand.Rand) {
		c.Latency, c.Overlapped = random.Float64(), 0.1+6*random.Float64()
	}, func(t *testing.T, c *trial) {
		fields := func(x *Times) []*float64 {
			return []*float64{&x.Forward, &x.Backward, &x.InputGradient, &x.WeightGradient, &x.Overlapped, &x.Latency}
		}
		scaled := c.Times
		for i, field := range fields(&scaled) {
			*field *= 7
			raised := c.Times
			*fields(&raised)[i] += 0.3
			if total := c.run(t, raised).Total; total < c.Total && !near(total, c.Total) {
				t.Errorf("raising time %d lowers the total from %v to %v", i, c.Total, total)
			}
		}
		if total := c.run(t, scaled).Total; !near(total, 7*c.Total) {
			t.Errorf("seven times as slow takes %v, not 7 × %v", total, c.Total)
		}
	})
}

func TestCriticalPathFillsTheStep(t *testing.T) {
	forTrials(t, roughen, func(t *testing.T, c *trial) {
		path, now := c.CriticalPath(), 0.0
		for i, at := range path {
			if i > 0 && at.Device != path[i-1].Device {
				now += c.Latency
			}
			span := c.Spans[at.Device][at.Index]
			if !near(span.Start, now) {
				t.Errorf("step %d of the path starts at %v, not %v", i, span.Start, now)
			}
			now = span.End
		}
		if !near(now, c.Total) {
			t.Errorf("the path ends at %v, not %v", now, c.Total)
		}
	})
}

func TestClosedForms(t *testing.T) {
	forTrials(t, func(c *trial, random *rand.Rand) {
		p := c.Devices
		c.GroupSize = p
		switch c.Strategy {
		case Interleaved, InterleavedOverlap:
			c.Microbatches = p * (1 + random.IntN(4))
		case ZB1P:
			c.Microbatches += p - 1
		case ZB2P, ZBV:
			c.Microbatches += 2*p - 2
		case DualPipe, DualPipeV:
			c.Microbatches += 2*p - 1
			c.InputGradient = min(c.InputGradient, c.Forward)
		}
		c.WeightGradient = min(c.WeightGradient, c.InputGradient, c.Forward)
		if c.Strategy == ZBV {
			c.InputGradient, c.WeightGradient = c.Forward, c.Forward
		}
		c.Overlapped = max(c.Forward, c.backward()) + random.Float64()*min(c.Forward, c.backward())
	}, func(t *testing.T, c *trial) {
		p, m, v := float64(c.Devices), float64(c.Microbatches), c.Timeline.Schedule.StagesPerDevice()
		f, b, i, w, o := c.Forward, c.backward(), c.InputGradient, c.WeightGradient, c.Overlapped
		ideal, span := m*(f+b), c.LongestSpan()
		var total, peak float64
		switch c.Strategy {
		case GPipe:
			total, peak = (m+p-1)*(f+b), m
		case OneFOneB:
			total, peak = (m+p-1)*(f+b), min(p, m)
		case Interleaved:
			total, peak = ideal+(p-1)*(f+b)/v, min(m*v, 2*p-1+(v-1)*p)
		case OneFOneBOverlap:
			total, peak = p*(f+b)+(m-1)*o, min(m, 2*p)
		case InterleavedOverlap:
			total, peak = p*(f+b)+(m*v-(v-1)*p-1)*o/v, min(m*v, 2*p+(v-1)*p)
		case ZB1P:
			total, peak = ideal+(p-1)*(f+i-w), p
		case ZB2P:
			total, peak, span = ideal+(p-1)*max(f, f+i-2*w), 2*p-1, ideal+(p-1)*(f+i-2*w)
		case ZBV:
			total, peak, span = ideal+(p-1)*f/v, 2*p, ideal
		case DualPipe, DualPipeV:
			h, n := p*v/2, m*v/2
			total, peak = ((2*h+1)*(f+b)+(2*n-2*h-1)*o+(h-1)*(o+f-2*w))/v, 2*h+1
		}
		if got := slices.Max(c.Timeline.Schedule.PeakActivations()); !near(c.Total, total) || float64(got) != peak || !near(c.Ideal, ideal) || !near(c.LongestSpan(), span) {
			t.Errorf("total %v, peak %v, ideal %v, span %v; want %v, %v, %v, %v", c.Total, got, c.Ideal, c.LongestSpan(), total, peak, ideal, span)
		}
	})
}

func TestDeadlockNamesWhatEachDeviceWaitsFor(t *testing.T) {
	for _, c := range []trial{
		{Strategy: Interleaved, Shape: Shape{Devices: 4, Stages: 12, Microbatches: 5}},
		{Strategy: Interleaved, Shape: Shape{Devices: 4, Stages: 8, Microbatches: 16, GroupSize: 1}},
		{Strategy: InterleavedOverlap, Shape: Shape{Devices: 4, Stages: 8, Microbatches: 10}},
	} {
		order, err := c.Strategy.Schedule(c.Shape)
		if err == nil {
			_, err = order.Simulate(Times{Forward: 1, Backward: 2})
		}
		deadlock, ok := errors.AsType[*DeadlockError](err)
		if !ok {
			t.Fatalf("%+v: got %v", c.Shape, err)
		}
		for _, wait := range deadlock.Waits {
			maker := slices.IndexFunc(deadlock.Waits, func(w Wait) bool { return w.Device == wait.From })
			if maker < 0 {
				t.Fatalf("%+v waits for a device that finished", wait)
			}
			slots := order.Devices[wait.From]
			left := slots[slices.Index(slots, deadlock.Waits[maker].Next):]
			if !slices.ContainsFunc(left, func(slot Slot) bool { return slices.Contains(slot[:], wait.Needs) }) {
				t.Errorf("%+v waits for an op that has run", wait)
			}
		}
	}
}

func TestNonsenseIsRefused(t *testing.T) {
	for _, shape := range []Shape{{}, {Devices: 2, Microbatches: -1}, {Devices: MaxDevices + 1, Microbatches: 1}, {Devices: 2, Microbatches: math.MaxInt}} {
		if _, err := ZBV.Schedule(shape); err == nil {
			t.Errorf("%+v was accepted", shape)
		}
	}
	order, err := GPipe.Schedule(Shape{Devices: 2, Microbatches: 2})
	if err != nil {
		t.Fatal(err)
	}
	for _, times := range []Times{{Forward: 1}, {Forward: math.NaN(), Backward: 1}, {Forward: 1, Backward: 1, Latency: -1}, {Forward: 1, Backward: 1, StageScale: []float64{1}}} {
		if _, err := order.Simulate(times); err == nil {
			t.Errorf("%+v was accepted", times)
		}
	}
}

// BenchmarkSimulate generates and times 524,288 ops, and ten times as many.
func BenchmarkSimulate(b *testing.B) {
	for name, microbatches := range map[string]int{"524288 ops": 1024, "5242880 ops": 10240} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				order, err := Interleaved.Schedule(Shape{Devices: 64, Stages: 256, Microbatches: microbatches})
				if err == nil {
					_, err = order.Simulate(Times{Forward: 1, Backward: 2})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
