package bigquery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"cloud.google.com/go/auth/credentials/impersonate"
	"cloud.google.com/go/auth/httptransport"
)

// defaultScopes are the Google provider's.
var defaultScopes = []string{"https://www.googleapis.com/auth/cloud-platform", "https://www.googleapis.com/auth/userinfo.email"}

func (a Auth) universe() string { return cmp.Or(a.UniverseDomain, "googleapis.com") }

// credentials returns those that requests are made with.
func (c *Config) credentials() (*auth.Credentials, error) {
	scopes := c.Auth.Scopes
	if len(scopes) == 0 {
		scopes = defaultScopes
	}
	if c.Auth.ImpersonateServiceAccount == "" {
		return c.Auth.own(scopes)
	}
	own, err := c.Auth.own(defaultScopes)
	if err != nil {
		return nil, err
	}
	client, err := c.httpClient(own)
	if err != nil {
		return nil, err
	}
	if c.IAMCredentialsEndpoint != "" {
		endpoint, err := url.Parse(withoutVersion(c.IAMCredentialsEndpoint))
		if err != nil {
			return nil, err
		}
		client.Transport = redirected(endpoint, client.Transport)
	}
	return impersonate.NewCredentials(&impersonate.CredentialsOptions{
		TargetPrincipal: c.Auth.ImpersonateServiceAccount, Delegates: c.Auth.Delegates, Scopes: scopes,
		Credentials: own, Client: client,
	})
}

// own returns the caller's credentials, before any impersonation.
func (a Auth) own(scopes []string) (*auth.Credentials, error) {
	options := &credentials.DetectOptions{
		Scopes: scopes, UniverseDomain: a.UniverseDomain, UseSelfSignedJWT: a.universe() != Auth{}.universe(),
	}
	switch {
	case a.AccessToken != "":
		return auth.NewCredentials(&auth.CredentialsOptions{
			TokenProvider:          fixedToken(strings.TrimSpace(a.AccessToken)),
			UniverseDomainProvider: auth.CredentialsPropertyFunc(func(context.Context) (string, error) { return a.universe(), nil }),
		}), nil
	case a.Credentials != "":
		found, err := fromKey(a.Credentials, options)
		if err != nil {
			return nil, &ConfigError{"credentials", fmt.Sprintf(
				"credentials is %v. Set it to the path or the content of a Google credentials file.", err)}
		}
		return found, nil
	default:
		found, err := credentials.DetectDefault(options)
		if err != nil {
			return nil, fmt.Errorf("no Google credentials were found. Run `gcloud auth application-default login`, "+
				"or set credentials or access_token. Without an account, use history_files or sample = true. (%w)", err)
		}
		return found, nil
	}
}

// fromKey never passes on an error's text: a mangled key may be mistaken for a path, and quoted.
func fromKey(pathOrContent string, options *credentials.DetectOptions) (*auth.Credentials, error) {
	key := []byte(strings.TrimSpace(pathOrContent))
	if !strings.HasPrefix(string(key), "{") {
		path := string(key)
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
			path = filepath.Join(home, path[2:])
		}
		var err error
		if key, err = os.ReadFile(path); err != nil {
			return nil, errors.New("neither JSON nor the path of a readable file")
		}
	}
	var header struct {
		Type credentials.CredType `json:"type"`
	}
	if json.Unmarshal(key, &header) != nil {
		return nil, errors.New("not valid JSON")
	}
	found, err := credentials.NewCredentialsFromJSON(header.Type, key, options)
	if err != nil {
		return nil, errors.New("JSON that Google's library does not accept as a key")
	}
	return found, nil
}

type fixedToken string

func (t fixedToken) Token(context.Context) (*auth.Token, error) {
	return &auth.Token{Value: string(t), Type: "Bearer"}, nil
}

func (c *Config) httpClient(with *auth.Credentials) (*http.Client, error) {
	headers := http.Header{}
	for name, value := range map[string]string{
		"User-Agent": c.UserAgent, "X-Goog-User-Project": c.Auth.QuotaProject, "X-Goog-Request-Reason": c.Auth.RequestReason,
	} {
		if value != "" {
			headers.Set(name, value)
		}
	}
	// Google compresses a response only for a user agent that says "gzip".
	headers.Set("User-Agent", strings.TrimSpace(headers.Get("User-Agent")+" (gzip)"))
	return httptransport.NewClient(&httptransport.Options{
		Credentials: with, Headers: headers, UniverseDomain: c.Auth.universe(), DisableTelemetry: true,
	})
}

// withoutVersion undoes the Google provider's way of writing an endpoint: the clients add /v1/ themselves.
func withoutVersion(endpoint string) string {
	return strings.TrimSuffix(strings.TrimSuffix(endpoint, "/"), "/v1")
}

// redirected sends requests to another endpoint, which the impersonation library has no option for.
func redirected(endpoint *url.URL, next http.RoundTripper) transport {
	return func(request *http.Request) (*http.Response, error) {
		moved := request.Clone(request.Context())
		moved.Host, moved.URL.Scheme, moved.URL.Host = "", endpoint.Scheme, endpoint.Host
		moved.URL.Path = endpoint.Path + moved.URL.Path
		return next.RoundTrip(moved)
	}
}
