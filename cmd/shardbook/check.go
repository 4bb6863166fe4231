package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator"
)

func checkCommand() *cobra.Command {
	var o generator.Options
	var published bool
	var format *choice
	command := siteCommand("check", "Report the same problems as build, without writing the site", &o, func(command *cobra.Command) error {
		checked, err := generator.Check(command.Context(), o)
		if err != nil {
			return err
		}
		if !published {
			checked.Published = nil
		}
		switch out := command.OutOrStdout(); format.value {
		case "json":
			err = printCheckJSON(out, checked)
		case "github":
			printAnnotations(out, checked)
			printPublished(out, checked.Published)
		default:
			printPublished(out, checked.Published)
			printProblems(command.ErrOrStderr(), diagnosticsOf(checked))
		}
		return cmp.Or(err, printCounts(command.ErrOrStderr(), "Checked", checked.Summary))
	})
	addPassFlags(command, &o)
	command.Flags().BoolVar(&published, "published", false, "list every source file and data column that would be published")
	format = choiceFlag(command, "format", "how to print diagnostics; github gives workflow annotations", "text", "json", "github")
	return command
}

func diagnosticsOf(checked generator.Checked) diag.List {
	return slices.Concat(checked.Problems, checked.Remarks).Sorted()
}

func printCheckJSON(w io.Writer, checked generator.Checked) error {
	type diagnostic struct {
		File     string `json:"file"`
		Line     int    `json:"line"`
		Column   int    `json:"column"`
		Severity string `json:"severity"`
		Message  string `json:"message"`
	}
	diagnostics := []diagnostic{}
	for _, d := range diagnosticsOf(checked) {
		diagnostics = append(diagnostics, diagnostic{d.File, d.Line, max(d.Column, min(d.Line, 1)), d.Severity(), d.Message})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		OK          bool                    `json:"ok"`
		Diagnostics []diagnostic            `json:"diagnostics"`
		Published   []generator.Publication `json:"published,omitempty"`
	}{!checked.Failed, diagnostics, checked.Published})
}

// The escapes of GitHub's workflow commands.
var (
	annotationText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func printAnnotations(w io.Writer, checked generator.Checked) {
	// GitHub needs paths from the top of the repository, and the site may be in a subfolder.
	site := "."
	top, err := filepath.Abs(os.Getenv("GITHUB_WORKSPACE"))
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	if relative, relErr := filepath.Rel(top, checked.Root); err == nil && relErr == nil && filepath.IsLocal(relative) {
		site = relative
	}
	for _, d := range diagnosticsOf(checked) {
		place := ""
		if d.File != "" {
			place = " file=" + annotationProperty.Replace(filepath.ToSlash(filepath.Join(site, d.File)))
		}
		if d.File != "" && d.Line > 0 {
			place += fmt.Sprintf(",line=%d,col=%d", d.Line, max(d.Column, 1))
		}
		level := d.Severity()
		if d.Note {
			level = "notice"
		}
		fmt.Fprintf(w, "::%s%s::%s\n", level, place, generator.Printable(annotationText.Replace(d.Message)))
	}
}

func printPublished(w io.Writer, published []generator.Publication) {
	for _, p := range published {
		line := p.Source + " → " + p.Output
		switch {
		case p.Columns != nil:
			line = fmt.Sprintf("%s:%d → data columns: %s", p.Source, p.Line, strings.Join(p.Columns, ", "))
		case p.Line > 0:
			line = fmt.Sprintf("%s:%d → of its data, only the charts and tables shown", p.Source, p.Line)
		}
		if p.Statistics != nil {
			line += "; statistics of: " + strings.Join(p.Statistics, ", ")
		}
		fmt.Fprintln(w, generator.Printable(strings.ReplaceAll(line, "\n", " ")))
	}
}
