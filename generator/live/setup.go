// Package live is what a page and the engine in a reader's browser share. It is not for outside use.
//
// At build time a [Publisher] writes a figure with its form, its setup and its packed data. In the
// browser, cmd/engine hands the page's requests to a [Session], which runs the directive again with
// the reader's changes and writes the new body and form with the same code as the build.
//
// A value travels as the text that the command line takes for it: in the form, in a link and in a request.
package live

import (
	"fmt"
	"slices"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/directive"
)

// A setup is all that a page holds of a directive. The theme's live/messages.ts reads it too.
type setup struct {
	DOMID  string      `json:"figure"`
	Engine string      `json:"engine"`
	Keys   param.Table `json:"keys,omitempty"`
	// Used holds what each name in `use` passed on at build time, and Follows lists those of
	// them that a reader can change.
	Used    param.Table `json:"used,omitempty"`
	Follows []string    `json:"follows,omitempty"`
	// UploadFrom is the directive, among Follows, whose reader's file this one analyses too.
	UploadFrom string `json:"uploadFrom,omitempty"`
	Data       string `json:"data,omitempty"`  // the path of the part that holds the packed data
	Waits      bool   `json:"waits,omitempty"` // there is nothing to compute until a reader brings a file
}

// directive gives the directive, detached from the page. Changed holds the outcomes that differ from the build's.
func (s *setup) directive(changed map[string]*directive.Outcome) (*directive.Directive, error) {
	e := analyses.Find(s.Engine)
	if e == nil {
		return nil, fmt.Errorf("there is no engine %q", s.Engine)
	}
	d, problems := directive.New(e, s.Keys)
	d.ByReader = true
	scope := directive.Scope{Presets: directive.Presets{}, Earlier: changed}
	for _, used := range s.Used {
		scope.Presets[used.Key], _ = used.Value.(param.Table)
	}
	return d, append(problems, d.Detach(scope)...).Err()
}

// sets reports whether the author gave a key, here or through something that readers cannot change.
func (s *setup) sets(key string) bool {
	return s.Keys.Get(key) != nil || slices.ContainsFunc(s.Used, func(used param.Entry) bool {
		passed, _ := used.Value.(param.Table)
		return passed.Get(key) != nil && !slices.Contains(s.Follows, used.Key)
	})
}

// loadKey distinguishes the datasets of one directive, which has several if it sweeps what Load reads.
func loadKey(p param.Set) string { return p.Loading().Table().TOML() }
