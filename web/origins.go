package web

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// origin is in lower case, and has its port even if that is the scheme's own.
type origin struct{ scheme, host, port string }

var anyOrigin = origin{host: "*"}

func parseOrigin(text string) (o origin, ok bool) {
	u, err := url.Parse(strings.ToLower(strings.TrimSuffix(text, "/")))
	if err != nil || u.Scheme == "" || u.Hostname() == "" || u.User != nil || u.Path+u.RawQuery+u.Fragment != "" || strings.Contains(u.Host, "*") {
		return origin{}, false
	}
	switch o = (origin{u.Scheme, u.Hostname(), u.Port()}); {
	case o.port == "" && o.scheme == "http":
		o.port = "80"
	case o.port == "" && o.scheme == "https":
		o.port = "443"
	}
	return o, true
}

func parseOrigins(texts []string) (list []origin, err error) {
	for i, text := range texts {
		o, ok := parseOrigin(text)
		if text == "*" {
			o = anyOrigin
		} else if !ok {
			return nil, fmt.Errorf(`the origin Origins[%d] is %q; write it with a scheme and no path, as in "https://example.com", or "*" for every page`, i, text)
		}
		list = append(list, o)
	}
	return list, nil
}

// origins decides which pages may connect.
type origins struct {
	listed           []origin
	secure, loopback bool
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// knowsHost stops DNS rebinding, in which a site points its own name at this
// machine and so has the same origin as a loopback listener. A certificate does the same job.
func (o origins) knowsHost(r *http.Request) bool {
	asked, _ := parseOrigin("http://" + r.Host)
	return !o.loopback || o.secure || isLoopback(asked.host) ||
		slices.ContainsFunc(o.listed, func(l origin) bool { return l == anyOrigin || l.host == asked.host })
}

// allow lets in a request with no Origin, which is from the page's own origin or from no browser.
func (o origins) allow(r *http.Request) bool {
	header := r.Header.Get("Origin")
	if header == "" {
		return o.knowsHost(r)
	}
	page, ok := parseOrigin(header)
	if slices.Contains(o.listed, anyOrigin) || ok && slices.Contains(o.listed, page) {
		return true
	}
	// An HTTPS page is the own page of a plain listener behind a proxy, but not the reverse.
	if !ok || page.scheme != "https" && (page.scheme != "http" || o.secure) {
		return false
	}
	asked, _ := parseOrigin(page.scheme + "://" + r.Host)
	if page.host == "localhost" && (asked.host == "127.0.0.1" || asked.host == "::1") {
		asked.host = page.host // as the offer told it to
	}
	return page == asked && o.knowsHost(r)
}
