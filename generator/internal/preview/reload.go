package preview

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"hash/fnv"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
	"golang.org/x/net/websocket"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/disk"
)

// A tab is told through a socket that the site changed, and under which base path it now is. It asks for its own
// page's version, and updates only if that differs. It is a WebSocket because browsers allow only six event streams to
// a host, across all tabs.
const (
	socketPath    = "/" + disk.StateDir + "/reload"
	versionHeader = "Shardbook-Version"
)

//go:embed reload.ts
var reloadSource string

var reloadScript = sync.OnceValue(func() []byte {
	return api.Transform(reloadSource, api.TransformOptions{Loader: api.LoaderTS, Format: api.FormatIIFE, MinifyWhitespace: true}).Code
})

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	websocket.Server{
		Handshake: func(config *websocket.Config, r *http.Request) error {
			if origin, err := websocket.Origin(config, r); err != nil || origin == nil || origin.Host != r.Host {
				return errors.New("foreign origin")
			}
			return nil
		},
		Handler: func(socket *websocket.Conn) {
			closed := make(chan struct{})
			go func() {
				_, _ = io.Copy(io.Discard, socket) // returns when the tab closes
				close(closed)
			}()
			for {
				announced := s.current.Load()
				if websocket.Message.Send(socket, announced.Config.BasePath) != nil {
					return
				}
				select {
				case <-announced.replaced:
				case <-closed:
					return
				case <-r.Context().Done():
					return
				}
			}
		},
	}.ServeHTTP(w, r)
}

// decorate adds the overlay and the reload script to a page, and gives the version of the result.
func (e *edition) decorate(html []byte, address *url.URL, problems diag.List) (decorated []byte, version string) {
	overlay := overlay(e.Config.Bounds.Root, problems)
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%s%s", html, overlay)
	version = fmt.Sprintf("%x-%x", hash.Sum64(), e.filesVersion(html, address))
	added := fmt.Appendf(overlay, `<script data-socket="%s" data-header="%s" data-base="%s" data-version="%s">%s</script>`,
		socketPath, versionHeader, template.HTMLEscapeString(e.Config.BasePath), version, reloadScript())
	end := bytes.LastIndex(html, []byte("</body>"))
	if end < 0 {
		end = len(html)
	}
	return slices.Concat(html[:end], added, html[end:]), version
}
