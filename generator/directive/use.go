package directive

import (
	"maps"
	"slices"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
)

// Presets holds each preset's keys, with those of the presets it uses merged in.
type Presets map[string]param.Table

// A Scope is what `use` can name.
type Scope struct {
	Presets Presets
	// Earlier holds the directives above this one by id, and wins over a preset of the same name.
	Earlier map[string]*Outcome
	// RootPath converts a preset's path, which is relative to site.toml, to a path relative to the directive.
	RootPath func(string) string
}

// Detach copies the inherited parameters into the directive. It then runs in an empty scope, and its problems name a
// parameter, never `use`.
func (d *Directive) Detach(scope Scope) diag.List {
	inherited, problems := d.inherited(scope)
	d.Own, d.Use = d.Engine.Params.Anchor(d.Engine.Params.Merge(inherited, d.Own)), nil
	return problems
}

// TakeFromSite writes the site's settings into the parameters that default to them.
func (d *Directive) TakeFromSite(settings param.Table) {
	for _, spec := range d.Engine.Params {
		if value := settings.Get(spec.Name); value != nil && value != "" && d.Own.Get(spec.FromSiteWith) != nil && d.Own.Get(spec.Name) == nil {
			entry := param.Entry{Key: spec.Name, Value: value}
			d.Own, d.Written = d.Own.With(entry), d.Written.With(entry)
		}
	}
}

// inherited returns the parameters that `use` brings. Later names override earlier ones.
func (d *Directive) inherited(scope Scope) (param.Table, diag.List) {
	var inherited param.Table
	var problems diag.List
	for _, name := range d.Use {
		if passed, ok := d.PassedBy(name, scope); ok {
			inherited = d.Engine.Params.Merge(inherited, passed)
		} else {
			known := slices.Concat(slices.Sorted(maps.Keys(scope.Presets)), slices.Sorted(maps.Keys(scope.Earlier)))
			problems = append(problems, diag.Key("use", "use names %q, which is neither a preset in site.toml nor the id of a directive above%s",
				name, diag.SuggestOrList(name, known)))
		}
	}
	return inherited, problems
}

// PassedBy gives the parameters that one name in `use` brings, and whether the scope has that name.
func (d *Directive) PassedBy(name string, scope Scope) (param.Table, bool) {
	if outcome := scope.Earlier[name]; outcome != nil {
		return d.fromOutcome(outcome), true
	}
	preset, ok := scope.Presets[name]
	return d.fromPreset(preset, scope.RootPath), ok
}

func (d *Directive) fromPreset(preset param.Table, rootPath func(string) string) (passed param.Table) {
	for _, entry := range preset {
		if spec := d.Engine.Params.Find(entry.Key); spec != nil {
			if rootPath != nil {
				entry.Value = spec.MapPaths(entry.Value, rootPath)
			}
			passed = append(passed, param.Entry{Key: entry.Key, Value: entry.Value})
		}
	}
	return passed
}

func (d *Directive) fromOutcome(source *Outcome) (passed param.Table) {
	// Within one engine, a default that depends on other parameters is computed again.
	offered := source.Given
	if source.Engine != d.Engine.Name {
		offered = source.Params().Without(engine.DataKeys...).With(source.Answer.Derived[d.Engine.Name]...)
	}
	// The source's defaults were never written, so they must not win over a file that fills keys.
	skipsDefaults := source.Engine == d.Engine.Name && d.Engine.Params.Defers(d.Own) && !d.Engine.Params.Defers(source.Given)
	for _, entry := range offered {
		spec := d.Engine.Params.Find(entry.Key)
		if entry.Value != nil && spec != nil && (!skipsDefaults || !spec.IsDefault(entry.Value)) {
			passed = append(passed, entry)
		}
	}
	return passed
}

// Resolve gives the parameters that Run would use: the directive's own over the inherited ones.
func (d *Directive) Resolve(scope Scope) (param.Set, diag.List) {
	inherited, unknown := d.inherited(scope)
	if unknown != nil {
		return param.Set{}, unknown
	}
	raw, schema := d.Engine.Params.Merge(inherited, d.Own), d.Engine.Params
	if d.Upload && raw.Get("data") == nil {
		schema = slices.Clone(schema)
		schema.Find("data").Required = false
	}
	set, problems := schema.Decode(d.Engine.Name, raw)
	return set, d.blameUse(problems, inherited)
}

// blameUse moves problems with inherited parameters to the `use` key, where the page has a line.
func (d *Directive) blameUse(problems diag.List, inherited param.Table) diag.List {
	for i, problem := range problems {
		if len(problem.Key) > 0 && d.Own.Get(problem.Key[0]) == nil && inherited.Get(problem.Key[0]) != nil {
			problems[i].Message += " (" + problem.Key[0] + " comes from use)"
			problems[i].Key = []string{"use"}
		}
	}
	return problems
}

// Blame turns an engine's error into problems of this directive. One that names a place in a
// data file keeps that place in its message and points at the key that names the file.
func (d *Directive) Blame(err error, scope Scope) diag.List {
	inherited, _ := d.inherited(scope) // Resolve reports unknown names
	problems := slices.Clone(diag.From(err))
	for i, problem := range problems {
		key := problem.Key
		if key == nil && problem.File != "" {
			key = []string{d.keyNaming(problem.File, inherited.With(d.Own...))}
		}
		problems[i] = diag.Diagnostic{Key: key, Message: problem.Error()}
	}
	return d.blameUse(problems, inherited)
}

func (d *Directive) keyNaming(file string, given param.Table) string {
	for _, entry := range given {
		if entry.Value == file {
			return entry.Key
		}
	}
	return "data"
}
