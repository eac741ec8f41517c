package catalog

import (
	"net/url"

	"minder/providers"
)

// Leaves reports whether a change of choice takes a user from a server that is
// nearby, or whose address they set, to another host that is not nearby. It
// returns that host. The choices are as Choose takes them.
func (c *Catalog) Leaves(from, to providers.Origin) (host string, leaves bool) {
	was, vendors := c.hostOf(from)
	host, _ = c.hostOf(to)
	return host, was != "" && !vendors && host != "" && host != was && !nearby(host)
}

// hostOf returns who would read a choice's requests, or "" if it is not a valid one.
func (c *Catalog) hostOf(choice providers.Origin) (host string, vendors bool) {
	origin, err := c.Choose(choice.Provider, choice.Model)
	if err != nil {
		return "", false
	}
	endpoint, _ := c.Endpoint(origin.Provider) // without an address there is no host
	if endpoint.Kind == providers.Ollama && inOllamaCloud(origin.Model) {
		return "ollama.com", true
	}
	host = hostname(endpoint.BaseURL)
	return host, !nearby(host) && host == hostname(shipped().Providers[origin.Provider].BaseURL)
}

func hostname(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Hostname()
	}
	return ""
}
