package live

import (
	"net/url"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/report"
)

// linkTo writes changes as a link to this figure, which the script follows without leaving the
// reader's other changes behind. It is empty unless each of them has a control.
func (f *form) linkTo(changes param.Table) string {
	figure := f.directive.ID
	if figure == "" {
		figure = "~" + f.domID[strings.LastIndexByte(f.domID, '.')+1:]
	}
	var settings []string
	for _, change := range changes {
		if !slices.Contains(f.controls, change.Key) {
			return ""
		}
		text := textOf(f.directive.Engine.Params.Find(change.Key), change.Value)
		settings = append(settings, figure+"."+change.Key+"="+strings.ReplaceAll(url.QueryEscape(text), "+", "%20"))
	}
	return when(settings != nil, "#"+strings.Join(settings, "&"))
}

func (f *form) proposal() {
	if proposed := f.answer.Proposal; proposed != nil && f.problems == nil {
		if link := f.linkTo(proposed.Changes); link != "" {
			f.element("a", proposed.Label, "class", "sb-proposal", "href", link)
		}
	}
}

// withRowButtons gives a copy of the view in which each row that carries changes links to them.
func (f *form) withRowButtons(view *report.View) *report.View {
	linked := *view
	linked.Blocks = slices.Clone(view.Blocks)
	for i, block := range linked.Blocks {
		if block.Table == nil || block.Table.Changes == nil {
			continue
		}
		table := *block.Table
		table.Rows = slices.Clone(table.Rows)
		for row, changes := range table.Changes {
			cell, isRich := table.Rows[row][0].(report.Cell)
			if !isRich {
				cell.Value = table.Rows[row][0]
			}
			if cell.Link = f.linkTo(changes); cell.Link != "" {
				table.Rows[row] = append([]any{cell}, table.Rows[row][1:]...)
			}
		}
		linked.Blocks[i].Table = &table
	}
	return &linked
}
