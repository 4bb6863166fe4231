package profile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/internal/kineto"
	"github.com/shardbook/shardbook/analyses/internal/prose"
	"github.com/shardbook/shardbook/analyses/param"
)

const (
	maxProfiles = 8
	formatRead  = "profile reads the JSON that torch.profiler writes, plain or gzipped"
)

// profiles is the engine's dataset, in the order of the labels.
type profiles []*profile

// A profile is the ranks under one label. Its exported fields are published, so it names no file.
type profile struct {
	Label      string
	Ranks      []*rank // by number
	Kernels    []kernel
	OtherFiles int // found beside the traces
	// Unranked counts the files whose rank is a guess from their order. Repeated says that two files have one rank.
	Unranked int
	Repeated bool

	kernelIDs map[kernel]int
	seriesIDs map[string]string
}

func load(p param.Set, files engine.Files) (engine.Dataset, error) {
	var data profiles
	of := func(file dataset.File) *profile {
		for len(data) <= file.Source {
			data = append(data, &profile{Label: file.Label})
		}
		return data[file.Source]
	}
	loader := dataset.Loader[*rank]{MaxLabels: maxProfiles, Read: readRank, Aside: func(file dataset.File) { of(file).OtherFiles++ }}
	loader.Take = func(file dataset.File, r *rank) error {
		of(file).add(r)
		return nil
	}
	if _, err := loader.Load(p, files); err != nil {
		return nil, err
	}
	if len(data) == 0 {
		return nil, diag.Key("data", "data names no files")
	}
	if _, dropped := files.(engine.Dropped); dropped && len(data) == 1 {
		data = data[0].splitRuns()
	}
	for _, each := range data {
		if len(each.Ranks) == 0 {
			return nil, diag.Entry("data", each.Label, "none of the %d files is a trace; %s", each.OtherFiles, formatRead)
		}
		each.settle()
	}
	return data, nil
}

func readRank(files engine.Files, file dataset.File) (*rank, error) {
	opened, err := input.Open(files, file.Name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	head, err := io.ReadAll(io.LimitReader(opened, 4096))
	if err != nil {
		return nil, err
	}
	source := kineto.Source(head, opened)
	switch {
	case len(head) == 0:
		return nil, dataset.Foreign{Err: errors.New("is empty")}
	case source == nil && bytes.Contains(head, []byte(`"traceEvents"`)):
		return nil, kineto.ErrTextBefore
	case source == nil:
		return nil, dataset.Foreign{Err: errors.New("is not a PyTorch trace; " + formatRead)}
	}
	trace, err := kineto.Read(source, kineto.Everything)
	if errors.Is(err, kineto.ErrNoEvents) {
		err = dataset.Foreign{Err: err}
	}
	if err != nil {
		return nil, err
	}
	return newRank(trace, file.Name)
}

// add gives the rank's kernels and series the numbers that the whole profile shares.
func (p *profile) add(r *rank) {
	if p.kernelIDs == nil {
		p.kernelIDs, p.seriesIDs = map[kernel]int{}, map[string]string{}
	}
	for _, k := range r.kernels {
		id, known := p.kernelIDs[k]
		if !known {
			id, p.kernelIDs[k], p.Kernels = len(p.Kernels), len(p.Kernels), append(p.Kernels, k)
		}
		r.KernelIDs = append(r.KernelIDs, id)
	}
	for i, call := range r.calls {
		if p.seriesIDs[call.Series] == "" {
			p.seriesIDs[call.Series] = strconv.Itoa(len(p.seriesIDs))
		}
		r.calls[i].Series = p.seriesIDs[call.Series]
	}
	r.kernels, p.Ranks = nil, append(p.Ranks, r)
}

// splitRuns separates a reader's runs, since dropped files have no labels. Where ranks repeat, the files whose names
// differ only in the rank are one run.
func (p *profile) splitRuns() profiles {
	seen, repeats := map[int]bool{}, false
	for _, r := range p.Ranks {
		repeats, seen[r.Number] = repeats || seen[r.Number], true
	}
	var runs profiles
	for _, r := range p.Ranks {
		name := kineto.WithoutRank(r.file)
		at := slices.IndexFunc(runs, func(run *profile) bool { return kineto.WithoutRank(run.Ranks[0].file) == name })
		if at < 0 {
			at, runs = len(runs), append(runs, &profile{Label: runLabel(r.file), Kernels: p.Kernels})
		} else {
			runs[at].Label = cmp.Or(strings.Trim(runLabel(name), "-_. "), name)
		}
		runs[at].Ranks = append(runs[at].Ranks, r)
	}
	for i, run := range runs {
		if slices.ContainsFunc(runs[:i], func(other *profile) bool { return other.Label == run.Label }) {
			run.Label = run.Ranks[0].file
		}
	}
	if !repeats || len(runs) > maxProfiles {
		return profiles{p}
	}
	return runs
}

func runLabel(file string) string {
	name := path.Base(file)
	for _, ending := range []string{".gz", ".json", ".trace", ".pt"} {
		name = strings.TrimSuffix(name, ending)
	}
	return prose.Shorten(name, 200)
}

// settle numbers and sorts the ranks, and takes the date off their clocks.
func (p *profile) settle() {
	taken, first := map[int]bool{}, int64(math.MaxInt64)
	for _, r := range p.Ranks {
		p.Repeated, taken[r.Number] = p.Repeated || r.Number != kineto.Unknown && taken[r.Number], true
		if r.Events > 0 {
			first = min(first, r.Origin)
		}
	}
	free := 0
	for _, r := range p.Ranks {
		if r.Number == kineto.Unknown {
			for taken[free] {
				free++
			}
			r.Number, taken[free], p.Unranked = free, true, p.Unranked+1
		}
		if r.Origin -= first; r.Events == 0 {
			r.Origin = 0
		}
	}
	slices.SortStableFunc(p.Ranks, func(a, b *rank) int { return cmp.Compare(a.Number, b.Number) })
}
