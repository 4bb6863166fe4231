package report

import "slices"

// Headline is the name by which `show` picks the leading figures and sentence.
const Headline = "headline"

// Reading is the name of the block that says how an engine read its data.
const Reading = "reading"

// A View is a report with the chosen blocks built: plain data that survives JSON.
// It is what a page shows, the cache keeps and `freeze` stores.
type View struct {
	Answer
	Blocks  []Block  `json:"blocks,omitempty"`
	Exports []string `json:"exports,omitempty"`
}

// View builds the blocks named in show, in the report's order; with nil, the usual ones.
// A name that only a table of the results has shows that table. Notices always stay.
func (r *Report) View(show []string) *View {
	view := &View{Answer: r.Answer, Exports: r.ExportNames()}
	if show != nil && !slices.Contains(show, Headline) {
		view.Figures, view.Summary = nil, ""
	}
	for _, group := range r.blocks {
		if show == nil && !group.optional || slices.Contains(show, group.name) {
			blocks := group.build()
			if show != nil && len(blocks) == 1 && len(view.Blocks) == 0 && group.name != Reading { // a block that was named in show is not folded
				blocks[0].Folded = false
			}
			view.Add(group.name, blocks...)
		}
	}
	for _, table := range r.tables {
		if slices.Contains(show, table.name) && !slices.Contains(names(r.blocks), table.name) {
			view.Add(table.name, Block{Table: table.build()})
		}
	}
	slices.SortStableFunc(view.Blocks, func(a, b Block) int { return last(a) - last(b) })
	return view
}

// last is 1 for the reading, which goes under all other blocks.
func last(block Block) int {
	if block.Name == Reading {
		return 1
	}
	return 0
}

// Add appends blocks under a name.
func (v *View) Add(name string, blocks ...Block) {
	for _, block := range blocks {
		block.Name = name
		if block.Table != nil {
			block.Table.dropNonFinite()
		}
		v.Blocks = append(v.Blocks, block)
	}
}
