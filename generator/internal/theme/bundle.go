package theme

import (
	"bytes"
	"fmt"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/textfile"
)

// namespace keeps esbuild off the disk, so that a bundle depends on the theme's files alone.
const namespace = "theme"

// browsers are the oldest that bundles are written for: those with the popover attribute.
var browsers = []api.Engine{
	{Name: api.EngineChrome, Version: "114"},
	{Name: api.EngineFirefox, Version: "125"},
	{Name: api.EngineSafari, Version: "17"},
}

// textLoaders lists what can be imported. Any other file, an image or a font, becomes a data URL.
var textLoaders = map[string]api.Loader{".ts": api.LoaderTS, ".js": api.LoaderJS, ".json": api.LoaderJSON, ".css": api.LoaderCSS}

// bundle joins files, and all they import, into one minified classic script (".js") or stylesheet (".css").
func (s sources) bundle(entries []string, extension string) ([]byte, diag.List) {
	if len(entries) == 0 {
		return nil, nil
	}
	statement := "import"
	if extension == ".css" {
		statement = "@import"
	}
	var imports strings.Builder
	for _, entry := range entries {
		fmt.Fprintf(&imports, "%s %q;\n", statement, "./"+entry)
	}
	result := api.Build(api.BuildOptions{
		Stdin:   &api.StdinOptions{Contents: imports.String(), Loader: textLoaders[extension]},
		Bundle:  true,
		Format:  api.FormatIIFE,
		Engines: browsers,
		Banner:  map[string]string{"js": `"use strict";`}, // as the modules were before bundling

		MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true,
		Plugins: []api.Plugin{{Name: namespace, Setup: func(build api.PluginBuild) {
			build.OnResolve(api.OnResolveOptions{Filter: ".*"}, s.resolve)
			build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: namespace}, s.load)
		}}},
	})
	var problems diag.List
	for _, message := range result.Errors {
		problems = append(problems, s.bundleProblem(message))
	}
	for _, message := range result.Warnings {
		problems = append(problems, s.bundleProblem(message).AsWarning())
	}
	if len(result.OutputFiles) == 0 {
		return nil, problems
	}
	return bytes.TrimSpace(result.OutputFiles[0].Contents), problems
}

func (s sources) resolve(args api.OnResolveArgs) (api.OnResolveResult, error) {
	wanted := args.Path
	if args.Kind == api.ResolveCSSURLToken || args.Kind == api.ResolveCSSImportRule {
		if isAbsolute(wanted) || strings.HasPrefix(wanted, "/") || strings.HasPrefix(wanted, "#") {
			return api.OnResolveResult{Path: wanted, External: true}, nil
		}
		if address, err := url.Parse(wanted); err == nil {
			wanted = address.Path
		}
	}
	if args.Namespace == namespace {
		wanted = path.Join(path.Dir(args.Importer), wanted)
	}
	wanted = path.Clean(wanted)
	for _, name := range []string{wanted, wanted + ".ts", strings.TrimSuffix(wanted, ".js") + ".ts", wanted + ".js", wanted + "/index.ts"} {
		if _, ok := s[name]; ok {
			return api.OnResolveResult{Path: name, Namespace: namespace}, nil
		}
	}
	return api.OnResolveResult{}, fmt.Errorf("the theme has no file %q%s", wanted, diag.Suggest(wanted, s.names()))
}

func (s sources) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	content, loader := s[args.Path].content, api.LoaderDataURL
	if textLoader, ok := textLoaders[path.Ext(args.Path)]; ok {
		content, loader = textfile.Decode(content), textLoader
	}
	text := string(content)
	return api.OnLoadResult{Contents: &text, Loader: loader}, nil
}

func (s sources) bundleProblem(message api.Message) diag.Diagnostic {
	problem := diag.Diagnostic{Message: message.Text}
	if place := message.Location; place != nil {
		if file, ok := s[strings.TrimPrefix(place.File, namespace+":")]; ok {
			problem.File, problem.Line = file.shown, place.Line
			problem.Column = 1 + utf8.RuneCountInString(place.LineText[:min(place.Column, len(place.LineText))])
		}
	}
	return problem
}
