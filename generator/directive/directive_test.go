package directive_test

import (
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/directive"
)

func TestANewEngineLeavesOtherToolsCodeAlone(t *testing.T) {
	e := &engine.Engine{Params: param.Schema{{Name: "data"}, {Name: "type"}, {Name: "where"}}}
	for body, want := range map[string]bool{
		"":                                    false,
		"export PATH=$PATH:/opt/bin\n":        false,
		"title = 'A'\nregion = 'north'\n":     false,
		"type: bar\nlabels: [a, b]\n":         false,
		"{\n  \"type\": \"bar\"\n}\n":         false,
		"data = 'a.csv'\n":                    true,
		"data = 'a.csv\ntypo = 1\n":           true,
		"title = 'A'\n[where]\nn = 1\n":       true,
		"use = 'base'\n":                      true,
		"title: A\ndata: a.csv\ntype: line\n": true,
	} {
		if got := directive.Claims(e, body); got != want {
			t.Errorf("%q: claimed is %v", body, got)
		}
	}
	if e.Reserved = true; !directive.Claims(e, "") {
		t.Error("an empty fence of a reserved name is no directive")
	}
}
