// Package directive gives meaning to the keys that every analysis shares: it parses a fenced
// block, inherits through `use`, runs the engine, sweeps it and checks `expect`. The build, the
// run command and the browser all go through it. It is not for outside use.
//
// The path from a fence to a page has these stages:
//
//  1. [New] reads the keys into a [Directive].
//  2. [Directive.Run] gives the engine's report.Report, whose tables and blocks are not built yet,
//     and an [Outcome]: the parameters and the report's Answer, which others cite and inherit.
//  3. [Directive.View] builds the blocks to show, as a report.View. A frozen report stores this.
//  4. Package figure writes the view as figure.Markup, and package live adds its controls.
package directive

import (
	"regexp"
	"slices"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
)

// Keys declares the keys of every directive. No engine may have a parameter of these names.
var Keys = param.Schema{
	{Name: "id", Kind: param.Text, Help: "A name for the analysis. Inline values, use, compare and diff refer to it."},
	{Name: "title", Kind: param.Text, Help: "A heading for the analysis."},
	{Name: "show", Kind: param.TextList, Help: "The blocks to show, by name."},
	{Name: "live", Kind: param.TextList, Help: "Reader controls: true, false, or a list of parameters."},
	{Name: "upload", Kind: param.Bool, Help: "Lets readers analyse a file of their own."},
	{Name: "use", Kind: param.TextList, Help: "Presets, or ids of earlier directives, to inherit from."},
	{Name: "expect", Kind: param.Map, Help: "Values that must hold, or the build fails."},
	{Name: "sweep", Kind: param.Map, Help: "One or two parameters, each with a list of values to run."},
	{Name: "sweep_values", Kind: param.TextList, Help: "The values that the sweep draws."},
	{Name: "freeze", Kind: param.Bool, Help: "Makes shardbook freeze save the report, so that the page builds without its data."},
}

// A Directive is one parsed block. Its parameters are not yet checked, since `use` may add to them.
type Directive struct {
	Engine    *engine.Engine
	ID, Title string
	Show      []string // nil for the usual blocks
	Use       []string
	// Controls are the parameters that readers may change, and AskedLive says that the author,
	// not the engine's default, chose them.
	Controls       []string
	AskedLive      bool
	Upload, Freeze bool
	Sweep          param.Table
	SweepValues    []string
	Expect         []Expectation

	Written param.Table // every key as written, with its place
	Own     param.Table // those that are parameters

	// Progress, if set, is called for a sweep's points and of the engine's long tasks.
	Progress param.Progress
	// ByReader says that a reader may have changed the scenario. A point that a sweep then cannot draw is a gap, not an
	// error.
	ByReader bool
}

var validID = regexp.MustCompile(`^[\pL\pN_][\pL\pN_-]*$`)

var assignedKey = regexp.MustCompile(`(?m)^[ \t]*(?:\[[ \t]*(\w+)[ \t]*\]|"?(\w+)"?(?:\.\S+)?[ \t]*=)`)

// Claims reports whether a fence of an engine's name is a directive, and not code for another tool.
func Claims(e *engine.Engine, body string) bool {
	if e.Reserved {
		return true
	}
	isParameter := func(key string) bool { return e.Params.Find(key) != nil || key == "use" || key == "upload" }
	for _, match := range assignedKey.FindAllStringSubmatch(body, -1) {
		if isParameter(match[1] + match[2]) {
			return true
		}
	}
	// "key: value" is a common typing mistake, but also YAML, so it counts only if every key is known.
	written, _ := param.ParseTOML(body, 1)
	keys := written.Without(Keys.Names()...).Keys()
	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key string) bool { return !isParameter(key) })
}

// CheckID refuses an id that prose could not cite.
func CheckID(id string) diag.List {
	if id == "" || validID.MatchString(id) {
		return nil
	}
	return diag.List{diag.Key("id", "id %q may hold only letters, digits, _ and -", id)}
}

// New reads a directive's keys. Despite problems, which carry a Key, the result holds what was valid.
func New(e *engine.Engine, written param.Table) (*Directive, diag.List) {
	d := &Directive{Engine: e, Written: written}
	var shared param.Table
	var problems diag.List
	for _, entry := range written {
		switch {
		case Keys.Find(entry.Key) != nil:
			shared = append(shared, entry)
		case e.Params.Find(entry.Key) != nil:
			d.Own = append(d.Own, entry)
		default:
			problems = append(problems, diag.Key(entry.Key, "unknown key %q in %s%s", entry.Key, e.Name, d.advice(entry.Key)))
		}
	}
	keys, faults := Keys.Decode(e.Name, shared.Without("live"))
	d.ID, d.Title, d.Use = keys.Text("id"), keys.Text("title"), keys.Texts("use")
	d.Upload, d.Freeze = keys.Bool("upload"), keys.Bool("freeze")
	d.Sweep, d.SweepValues = keys.Map("sweep"), keys.Texts("sweep_values")
	if d.Upload && !e.Uploads {
		problems = append(problems, diag.Key("upload", "%s takes no file from readers; remove upload", e.Name))
	}
	return d, slices.Concat(problems, faults, CheckID(d.ID), d.strayKeys(), d.readShow(shared.Get("show")),
		d.readLive(shared.Get("live")), d.checkSweep(), d.readExpect("", keys.Map("expect"), []string{"expect"}))
}

func (d *Directive) advice(key string) string {
	if near := diag.Suggest(key, append(d.Engine.Params.Names(), Keys.Names()...)); near != "" {
		return near
	}
	for _, other := range analyses.Engines {
		if other.Params.Find(key) != nil {
			return "; it is a parameter of " + other.Name
		}
	}
	return `; "shardbook run ` + d.Engine.Name + ` --help" lists the keys`
}

// strayKeys finds the directive's own keys below a [table] header, which TOML puts inside that table.
func (d *Directive) strayKeys() (problems diag.List) {
	for _, outer := range d.Written {
		table, _ := outer.Value.(param.Table)
		for _, inner := range table {
			if inner.Line > outer.Line && inner.Column == 1 && d.isStray(outer.Key, inner) {
				problems = append(problems, diag.Entry(outer.Key, inner.Key,
					"%q comes after [%s], so it is part of that table; move it above [%[2]s], or indent it if it belongs there",
					inner.Key, outer.Key))
			}
		}
	}
	return problems
}

func (d *Directive) isStray(table string, inner param.Entry) bool {
	isShared, isParameter := Keys.Find(inner.Key) != nil, d.Engine.Params.Find(inner.Key) != nil
	switch outer := d.Engine.Params.Find(table); {
	case table == "sweep" || table == "expect": // these name parameters on purpose
		return isShared
	case outer != nil && outer.NamesColumns: // filters are named after columns
		return isShared && inner.Key != "id" && inner.Key != "title"
	case outer != nil && outer.Kind == param.Paths: // "baseline" is a fine label
		path, _ := inner.Value.(string)
		return (isParameter || isShared) && !looksLikePath.MatchString(path)
	}
	return isParameter || isShared
}

var looksLikePath = regexp.MustCompile(`[/*]|\.\pL\w*$`)

func (d *Directive) readShow(value any) diag.List {
	if value == nil {
		return nil
	}
	choices := d.Engine.BlockNames()
	if d.Sweep != nil {
		choices = append(choices, sweepBlock)
	}
	var problems diag.List
	d.Show, problems = chooseFrom("show", value, choices)
	return problems
}

// ShowOnly narrows the directive to one of its blocks or tables, as if `show` had named it.
func (d *Directive) ShowOnly(name string) {
	d.Show, d.Written = []string{name}, d.Written.With(param.Entry{Key: "show", Value: name})
}

// Offered lists the parameters that can have a control.
func (d *Directive) Offered() []string {
	offered := []string{}
	for _, spec := range d.Engine.Params {
		if spec.Level != param.AuthorOnly {
			offered = append(offered, spec.Name)
		}
	}
	return offered
}

func (d *Directive) readLive(value any) diag.List {
	offered := d.Offered()
	on, notBoolean := (&param.Spec{Kind: param.Bool}).Check(value)
	d.AskedLive = value != nil
	switch {
	case value == nil && d.Engine.Live || on == true:
		d.Controls = offered
	case value != nil && notBoolean != nil:
		var problems diag.List
		d.Controls, problems = chooseFrom("live", value, offered)
		return problems
	}
	return nil
}

// chooseFrom reads a list of names. The result is not nil unless there is a problem.
func chooseFrom(key string, value any, choices []string) ([]string, diag.List) {
	set, problems := param.Schema{{Name: key, Kind: param.TextList, Choices: choices}}.Decode(key, param.Table{{Key: key, Value: value}})
	if problems != nil {
		return nil, problems
	}
	return append([]string{}, set.Texts(key)...), nil
}
