package results

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
)

// scores is what the files of `scores` say of each model.
type scores struct {
	byName, byLowerName map[string]*model.Run
	conflicting         map[*model.Run]bool // listed again with another score
	matched             bool
}

func newScores() *scores {
	return &scores{
		byName: map[string]*model.Run{}, byLowerName: map[string]*model.Run{},
		conflicting: map[*model.Run]bool{},
	}
}

func (sc *scores) add(s *sheet) error {
	s.Set = newSet(s.table.Len())
	// Exports of the Open LLM Leaderboard hold a link under Model, and the bare name elsewhere.
	names, archs := s.label("model", append([]string{"model_name_for_query", "fullname"}, modelHeaders...)...), s.label("arch", archHeaders...)
	if names == nil {
		return s.lacks("no column of model names", `model = "…"`)
	}
	s.readMeasures(factSources)
	for id := range s.Runs {
		if err := s.faults[id]; err != nil {
			return err
		}
		facts := &s.Runs[id]
		facts.Arch, names[id] = archs.at(id), withoutLink(names[id])
		switch first := sc.byName[names[id]]; {
		case first == nil:
			lower := strings.ToLower(names[id])
			sc.byName[names[id]], sc.byLowerName[lower] = facts, cmp.Or(sc.byLowerName[lower], facts)
		case !first.Has(model.Score):
			first.Set(model.Score, facts.Get(model.Score))
		case facts.Has(model.Score) && facts.Get(model.Score) != first.Get(model.Score):
			sc.conflicting[first] = true
		}
	}
	if !slices.ContainsFunc(s.uses, func(use dataset.Use) bool { return use.As == "score" || use.As == "loss" }) {
		return s.lacks("no column of scores", `score = "…"`)
	}
	return nil
}

func (sc *scores) find(name string) *model.Run {
	if facts := sc.byName[name]; facts != nil || len(sc.byName) == 0 {
		return facts
	}
	return cmp.Or(sc.byLowerName[strings.ToLower(name)], sc.byName[withoutFolders(name)])
}

// join adds each model's facts to the runs of a sheet, overriding the sheet's own. It marks with a star the scores
// that a quantized run takes from the unquantized model. A score in the table itself counts as measured on its row.
func (sc *scores) join(s *sheet) {
	ofModels := s.isOfLLMPerf()
	for id := range s.Runs {
		run, borrowed := &s.Runs[id], ofModels
		if facts := sc.find(run.Model); facts != nil {
			sc.matched, run.Arch = true, cmp.Or(facts.Arch, run.Arch)
			for _, m := range []model.Measure{model.ParamsB, model.Loss} {
				if facts.Has(m) {
					run.Set(m, facts.Get(m))
				}
			}
			if facts.Has(model.Score) {
				run.Set(model.Score, facts.Get(model.Score))
				borrowed = true
			}
		}
		s.Starred[id] = run.Has(model.Score) && (s.Starred[id] || borrowed && run.Quantization != model.None)
	}
}

// countConflicts counts the models among these runs that are listed with several scores.
func (sc *scores) countConflicts(runs []model.Run) int {
	used := map[*model.Run]bool{}
	for i := 0; i < len(runs) && len(sc.conflicting) > 0; i++ {
		if facts := sc.find(runs[i].Model); sc.conflicting[facts] {
			used[facts] = true
		}
	}
	return len(used)
}
