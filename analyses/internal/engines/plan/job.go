package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/plan/hfconfig"
	"github.com/shardbook/shardbook/analyses/internal/engines/plan/job"
	"github.com/shardbook/shardbook/analyses/param"
	model "github.com/shardbook/shardbook/analyses/plan"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

var jobParam = param.Spec{
	Name: "job", Label: "Job", Kind: param.Paths, Level: param.AuthorOnly, Loads: true, Fills: true, Auto: "none",
	Help: "A launch script, configuration or log, or a list of them, which fills the other keys. Keys that you write override it.",
}

// withJob is the dataset of a plan that has a job. It wraps the dataset that the plan would have without one.
type withJob struct {
	job  *job.Job
	rest engine.Dataset
}

type packedJob struct {
	Job  *job.Job
	Rest []byte
}

func loadWithJob(p param.Set, files engine.Files) (engine.Dataset, error) {
	rest, err := load(p, files)
	if err != nil || !p.Has("job") {
		return rest, err
	}
	if _, labelled := p.Raw("job").(param.Table); labelled {
		return nil, diag.Key("job", "job takes the files of one run, as a path or a list; to compare jobs, add sweep = { job = [...] }")
	}
	sources, err := engine.Sources(p, files, "job")
	if err != nil {
		return nil, err
	}
	read, err := job.Read(files, sources[0].Files)
	if err != nil {
		return nil, diag.Key("job", "%v", err)
	}
	return &withJob{read, rest}, nil
}

// Pack implements engine.Dataset.
func (w *withJob) Pack(p param.Set) (packed []byte, columns []string, err error) {
	if w.rest != nil {
		if packed, columns, err = w.rest.Pack(p); err != nil {
			return nil, nil, err
		}
	}
	packed, err = json.Marshal(packedJob{w.job, packed})
	return packed, append(columns, "the keys taken from the job"), err
}

func unpackWithJob(packed []byte) (engine.Dataset, error) {
	var parts packedJob
	err := json.Unmarshal(packed, &parts)
	if err != nil || parts.Job == nil {
		return unpack(packed)
	}
	data := &withJob{job: parts.Job}
	if parts.Rest != nil {
		data.rest, err = unpack(parts.Rest)
	}
	return data, err
}

// fill completes the parameters from the job, and gives the model's shape if a file has it.
func (w *withJob) fill(p param.Set) (filled param.Set, file *config, done *job.Job, err error) {
	if done, err = w.job.Complete(p.Table(), func(known param.Table, key string) any { return w.usual(p, known, key) }); err != nil {
		return p, nil, nil, err
	}
	filled, problems := p.Fill("plan", done.InForce())
	if problems != nil {
		return p, nil, nil, blameJob(problems, p, done)
	}
	if file, _ = w.rest.(*config); !p.Has("model") && done.Keys.Get("hidden") != nil {
		file = &config{hfconfig.Model{Shape: done.Details}}
	}
	return filled, file, done, nil
}

func runWithJob(p param.Set, data engine.Dataset) (*report.Report, error) {
	loaded, ok := data.(*withJob)
	if !ok {
		file, _ := data.(*config)
		return run(p, file, data)
	}
	filled, file, done, err := loaded.fill(p)
	if err != nil {
		return nil, err
	}
	r, err := run(filled, file, data)
	if err != nil {
		return nil, blameJob(err, p, done)
	}
	for _, entry := range filled.Table() {
		if entry.Value != nil && !p.Has(entry.Key) {
			r.Settle(entry.Key, entry.Value)
		}
	}
	if loaded.rest != nil { // the page has the job's data only together with that file's
		r.Hint("model", report.Hint{Hidden: true})
	}
	addJob(r, done)
	return r, nil
}

// usual gives the value that a key has in a plan without a job.
func (w *withJob) usual(p param.Set, known param.Table, key string) any {
	filled, _ := p.Fill("plan", known) // its problems are reported once the job is complete
	switch key {
	case "model":
		return defaultModel
	case "layers":
		if file, ok := w.rest.(*config); ok {
			return file.Shape.Layers
		}
		shape, _ := model.ModelNamed(filled.Text("model"))
		return shape.Layers
	case "gpus_per_node":
		cluster, _ := model.ClusterOf(filled.Text("gpu"), 1)
		return cluster.GPUsPerNode
	}
	return params.Find(key).Default
}

// blameJob moves a problem with a key that the author did not write to `job`, and says where its value is from.
func blameJob(err error, p param.Set, done *job.Job) error {
	problems := slices.Clone(diag.From(err))
	for i, problem := range problems {
		if len(problem.Key) == 0 || params.Find(problem.Key[0]) == nil || p.Has(problem.Key[0]) {
			continue
		}
		key := problem.Key[0]
		if origin := done.Origins[key]; done.Keys.Get(key) != nil {
			problems[i].Message += fmt.Sprintf(" (%s is %s: %s; a key that you write overrides the job)", key, basisWords[origin.Basis], origin.Source)
		}
		problems[i].Key = []string{"job"}
	}
	return problems
}

var basisWords = map[job.Basis]string{job.Stated: "from the job", job.Default: "from the job", job.Assumed: "assumed", job.Replaced: "replaced"}

func addJob(r *report.Report, done *job.Job) {
	var remarks report.Answer
	var assumed, unmodelled []string
	keys := slices.Clone(done.Keys)
	order := params.Names()
	slices.SortFunc(keys, func(a, b param.Entry) int { return slices.Index(order, a.Key) - slices.Index(order, b.Key) })
	for _, entry := range keys {
		if done.Origins[entry.Key].Basis == job.Assumed {
			assumed = append(assumed, entry.Key+" = "+param.Format(entry.Value))
		}
	}
	if assumed != nil {
		remarks.Warn("Assumed, because the job does not determine it: %s. Add the correct values as keys.", strings.Join(assumed, ", "))
	}
	for _, doubt := range done.Doubts {
		remarks.Warn("%s", doubt)
	}
	for _, remark := range done.Unmodelled {
		unmodelled = append(unmodelled, remark.Text)
	}
	if unmodelled != nil {
		remarks.Info("Not modelled: %s", strings.Join(unmodelled, " "))
	}
	r.Notices = append(remarks.Notices, r.Notices...)

	table := func() *report.Table { return jobTable(done, keys) }
	r.AddTable("job", table)
	r.Show("job", func() []report.Block {
		return []report.Block{{
			Title: "Read from the " + done.Framework + " job", Table: table(), Folded: true,
			Caption: "A default is the framework's own, for a setting that the job leaves out. A replaced value was overridden by a key of this plan. " +
				"Scripts are read as if they were started with no arguments, and with none of their variables set.",
		}}
	})
}

func jobTable(done *job.Job, keys param.Table) *report.Table {
	table := &report.Table{Columns: []report.Column{
		{Name: "key", Label: "Key"}, {Name: "value", Label: "Value"}, {Name: "status", Label: "Status"}, {Name: "source", Label: "From"},
	}}
	for _, basis := range []job.Basis{job.Assumed, job.Replaced, job.Stated, job.Default} {
		for _, entry := range keys {
			if origin := done.Origins[entry.Key]; origin.Basis == basis {
				value, _ := params.Find(entry.Key).Check(entry.Value) // only a replaced value can fail, and is then left blank
				text := strings.Trim(strings.ReplaceAll(param.Format(value), `"`, ""), "[]")
				if tokens, ok := value.(float64); ok {
					text = units.Format(tokens, units.Compact)
				}
				table.Add(entry.Key, text, string(basis), origin.Source)
			}
		}
	}
	for _, remark := range done.Unmodelled {
		table.Add(nil, nil, "not modelled", remark.Source+": "+remark.Text)
	}
	return table
}

// addTorchtitan offers the layout as a configuration of torchtitan.
func (a *analysis) addTorchtitan(r *report.Report) {
	r.Show("torchtitan", func() []report.Block {
		text, caveats := job.Torchtitan(a.Estimate, a.asked.kernels)
		caption := append([]string{"For torchtitan 0.2. Add your data, tokenizer and optimizer settings."}, caveats...)
		return []report.Block{{Title: "torchtitan configuration", Code: strings.TrimSpace(text), Caption: strings.Join(caption, " "), Folded: true}}
	})
	r.AddExport("torchtitan.toml", func() []byte {
		text, caveats := job.Torchtitan(a.Estimate, a.asked.kernels)
		for _, caveat := range slices.Backward(caveats) {
			text = "# " + caveat + "\n" + text
		}
		return []byte(text)
	})
}
