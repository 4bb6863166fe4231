// Package soup makes random, malicious Markdown for the tests of the sanitiser, in Go and in a browser.
package soup

import (
	"math/rand"
	"slices"
	"strings"
)

var structure = []string{
	"\n", "\n\n", "\n\n", "text", "\n- ", "\n> ", "\n> [!NOTE]\n> ", "\n# ", "*", "[", "](a)", "\n\n|a|\n|-|\n|", "\n```plan\n```\n", "[^a]", "\n[^a]: ",
	"\n!!! note \"", "\"\n    ", "\n??? tip\n    ", "\n=== \"a\"\n    ", "\n    ", "\n:::note ", "\n:::\n", "\n/// caption\n", "\n///\n", "\n: ",
	"\n<div markdown>", "\n<p markdown>", "\n<td markdown>", "\n</div>\n", "{#a}", "[a][b-id]", "==", "\n```a\n# (1)\n```\n1. ",
}

// Each of these would call ran(), or take over the page, if it got through.
var attacks = []string{
	`<script>ran()</script>`, `<img src="data:image/png," onerror="ran()">`, `<details open ontoggle=ran()>`, `<svg onload=ran()>`,
	`<iframe srcdoc="<script>parent.ran()</script>">`, `<a href="java&#9;script:ran()">a</a>`, `<a href=" &#1;JAVASCRIPT&colon;ran()">a</a>`,
	`[a](javascript:ran())`, `[a](<jav&#97;script:ran()>)`, `<javascript:ran()>`, `![a" onerror="ran()](data:image/png, "\" onerror=\"ran()")`,
	`<math><mtext><table><mglyph><style>`, `<noscript><p title="</noscript><img src onerror=ran()>">`, `<form action="javascript:ran()">`,
	`<input autofocus onfocus=ran()>`, `<p style="position:fixed">`, `<base href="/">`, `<textarea>`, `<template>`, `<plaintext>`,
	"\n```\"><img/src/onerror=ran()>\n", `$<img src onerror=ran()>$`, `<!--`, `-->`, `--!>`, `<![CDATA[`, `<`, `>`, `"`, "`", ` onclick=ran() `,
	`[a](b){ onclick=ran() href="javascript:ran()" }`, `![a](data:image/png,){ onerror="ran()" style="top:0" title='"><b onclick=ran()>' }`,
	"\n# a { #b onclick=ran() }\n", "\n<div markdown onclick=ran()>", "\n<form markdown>", "\n*[text]: \" onclick=\"ran()\n",
	"\n```a title=\"<img src onerror=ran()>\" linenums=1\n", "\n/// note\n    type: \"><img src onerror=ran()>\n",
}

// Pages gives the same pages every time. Every second one has only structure, so that it nests deeply.
func Pages(count int) []string {
	harmless := slices.Clone(structure)
	for name := range strings.FieldsSeq("div div p span a b h2 ul li dl dd table tr td caption colgroup col details summary ruby rt pre") {
		harmless = append(harmless, "<"+name+">", "<"+name+">", "</"+name+">")
	}
	menus := [][]string{harmless, slices.Concat(harmless, attacks, attacks)}
	random := rand.New(rand.NewSource(1))
	pages := make([]string, count)
	for i := range pages {
		for range 2 + random.Intn(20) {
			pages[i] += menus[i%2][random.Intn(len(menus[i%2]))]
		}
	}
	return pages
}
