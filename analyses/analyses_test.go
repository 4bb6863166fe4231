package analyses_test

import (
	"bytes"
	"testing"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
)

// TestExamples checks what the tests of the browser and the starter site rely on.
func TestExamples(t *testing.T) {
	all, err := engine.ExampleFiles(analyses.Examples()...)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range analyses.Engines {
		if len(e.Examples) == 0 || e.Examples[0].Page == nil || e.Examples[0].Change == nil {
			t.Errorf("%s needs an examples.go whose first example has a Page and a Change", e.Name)
		}
		for _, example := range e.Examples {
			if _, problems := param.ParseTOML(example.Directive, 1); problems != nil {
				t.Errorf("%s: %v", e.Name, problems)
			}
			if len(example.Changed(e)) != len(example.Change) {
				t.Errorf("%s lacks a parameter of the change %v", e.Name, example.Change)
			}
			own, _ := engine.ExampleFiles(example) // all of them were written above
			for name, content := range own {
				if !bytes.Equal(content, all[name]) {
					t.Errorf("%s: another example has other content in %s", e.Name, name)
				}
			}
		}
	}
}
