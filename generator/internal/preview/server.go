// Package preview serves a site from memory as a static host would, and keeps open tabs up to date.
package preview

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/output"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/site"
)

// A Server is an http.Handler. Each request sees one whole version of the site.
type Server struct {
	// LocalName, if set, refuses requests addressed to any other name but loopback's. That keeps a
	// web page from reading drafts by pointing its own domain at this machine.
	LocalName string

	current atomic.Pointer[edition]
}

// An edition is one version of the site.
type edition struct {
	*site.Site
	replaced chan struct{}
	// early is the one file that is known of the next version. Requests for others wait for the rest.
	early *output.File
}

// Publish replaces the site, and wakes the tabs. Call it once before serving.
func (s *Server) Publish(built *site.Site) { s.replace(&edition{Site: built}) }

// PublishEarly serves the only page that changed while a large site is still being joined.
// Publish must follow.
func (s *Server) PublishEarly(edited *page.Page) {
	last := s.current.Load()
	if file, ok := last.Edited(edited); ok {
		s.replace(&edition{Site: last.Site, early: &file})
	}
}

func (s *Server) replace(next *edition) {
	next.replaced = make(chan struct{})
	if old := s.current.Swap(next); old != nil {
		close(old.replaced)
	}
}

func (s *Server) allows(hostPort string) bool {
	host := strings.ToLower((&url.URL{Host: hostPort}).Hostname())
	return s.LocalName == "" || host == strings.ToLower(s.LocalName) || host == "localhost" ||
		strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch {
	case !s.allows(r.Host):
		http.Error(w, "This preview answers only to localhost. To share it, start it with --addr 0.0.0.0:PORT.", http.StatusForbidden)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "This is a static site.", http.StatusMethodNotAllowed)
	case r.URL.Path == socketPath:
		s.serveSocket(w, r)
	default:
		for e := s.current.Load(); !e.serve(w, r); e = s.current.Load() {
			select {
			case <-e.replaced:
			case <-r.Context().Done():
				return
			}
		}
	}
}

// serve answers a request, unless that has to wait for the next edition.
func (e *edition) serve(w http.ResponseWriter, r *http.Request) (answered bool) {
	base, _ := url.PathUnescape(e.Config.BasePath) // config escaped it
	name, inside := strings.CutPrefix(r.URL.Path, base)
	if name == "" || strings.HasSuffix(name, "/") {
		name += page.IndexFile
	}
	switch {
	case e.early != nil && (!inside || name != e.early.Path):
		return false
	case e.early != nil:
		e.send(w, r, *e.early, http.StatusOK)
	case inside:
		e.serveWithin(w, r, name)
	case r.URL.Path == "/" || r.URL.Path+"/" == base:
		http.Redirect(w, r, e.Config.BasePath, http.StatusFound)
	default:
		e.sendMissing(w, r, name)
	}
	return true
}

func (e *edition) serveWithin(w http.ResponseWriter, r *http.Request, name string) {
	for _, name := range []string{name, name + ".html"} {
		if file, ok := e.Find(name); ok {
			e.send(w, r, file, http.StatusOK)
			return
		}
	}
	if _, isFolder := e.Find(name + "/" + page.IndexFile); isFolder {
		http.Redirect(w, r, e.Config.BasePath+page.Escape(name)+"/", http.StatusFound)
	} else {
		e.sendMissing(w, r, name)
	}
}

func (e *edition) sendMissing(w http.ResponseWriter, r *http.Request, name string) {
	missing, _ := e.Find(site.NotFoundFile)
	missing.Path = name // a page that could not be made shows why
	e.send(w, r, missing, http.StatusNotFound)
}

func (e *edition) send(w http.ResponseWriter, r *http.Request, file output.File, status int) {
	content, err := open(file)
	if err == nil {
		defer content.Close()
	}
	if status == http.StatusOK && path.Ext(file.Path) != ".html" {
		if err != nil {
			http.Error(w, "The file cannot be read.", http.StatusNotFound)
			return
		}
		http.ServeContent(w, r, file.Path, time.Time{}, content)
		return
	}
	html := []byte("<!doctype html><meta charset=utf-8><title>Error</title>")
	if err == nil {
		html, err = io.ReadAll(content)
	}
	if err != nil {
		status = http.StatusInternalServerError
	}
	html, version := e.decorate(html, &url.URL{Path: r.URL.Path}, slices.Concat(e.Errors(file.Path), diag.From(err), e.warnings(file.Path)))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", fmt.Sprint(len(html)))
	w.Header().Set(versionHeader, version)
	w.WriteHeader(status)
	_, _ = w.Write(html) // the tab may have closed
}

// open waits a moment for a file that an editor is replacing.
func open(file output.File) (io.ReadSeekCloser, error) {
	if file.Copy == "" && file.Make == nil {
		return nil, fs.ErrNotExist
	}
	for tries := 0; ; tries++ {
		content, err := file.Open()
		if !errors.Is(err, fs.ErrNotExist) || tries == 10 {
			return content, err
		}
		time.Sleep(10 * time.Millisecond)
	}
}
