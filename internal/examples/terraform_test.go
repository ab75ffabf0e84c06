//go:build examples

// Package examples tests the configurations in /examples with the real Google provider.
// Run it with .ci/examples.
package examples

import (
	"cmp"
	"encoding/json"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

const root = "../.."

// offline configures the Google provider with a token that opens nothing. In Google's
// own universe, it would spend five minutes retrying a look-up of the token's owner.
const offline = `
	access_token    = "dummy"
	universe_domain = "test.invalid"
`

func TestMain(m *testing.M) {
	interfaces, err := net.Interfaces()
	reachesOut := func(i net.Interface) bool { return i.Flags&net.FlagLoopback == 0 }
	if err != nil || slices.ContainsFunc(interfaces, reachesOut) {
		log.Fatal("The Google provider tries to reach Google. Run these tests with .ci/examples, which leaves them only " +
			"loopback.")
	}
	m.Run()
}

// workspace is a copy of a root module.
type workspace struct {
	t       *testing.T
	dir     string
	program string
}

func copyOf(t *testing.T, folder string) workspace {
	t.Helper()
	w := workspace{t, t.TempDir(), "terraform"}
	if err := os.CopyFS(w.dir, os.DirFS(folder)); err != nil {
		t.Fatal(err)
	}
	return w
}

// newWorkspace copies an example, adds some files to it, and initializes it.
func newWorkspace(t *testing.T, example string, files map[string]string) workspace {
	t.Helper()
	w := copyOf(t, filepath.Join(root, "examples", example))
	for name, content := range files {
		w.write(name, content)
	}
	w.initialize()
	return w
}

func (w workspace) initialize() {
	w.t.Helper()
	ours, err := filepath.Abs(filepath.Join(root, ".build", "plugins"))
	if err != nil {
		w.t.Fatal(err)
	}
	w.run("init", "-plugin-dir="+ours, "-plugin-dir="+os.Getenv("GOOGLE_PLUGIN_DIR"))
}

func (w workspace) read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(filepath.Join(w.dir, name))
	if err != nil {
		w.t.Fatal(err)
	}
	return string(content)
}

func (w workspace) write(name, content string) {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		w.t.Fatal(err)
	}
}

// try runs Terraform with none of the user's settings or credentials.
func (w workspace) try(args ...string) (output string, err error) {
	command := exec.CommandContext(w.t.Context(), w.program, args...)
	command.Dir = w.dir
	command.Env = []string{
		"HOME=" + w.dir, "PATH=" + os.Getenv("PATH"), "CHECKPOINT_DISABLE=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color",
	}
	printed, err := command.CombinedOutput()
	return string(printed), err
}

func (w workspace) run(args ...string) string {
	w.t.Helper()
	output, err := w.try(args...)
	if err != nil {
		w.t.Fatalf("terraform %v: %v\n%s", args, err, output)
	}
	return output
}

// plan is the parts of Terraform's JSON plan that the tests read.
type plan struct {
	printed    string
	PriorState struct {
		Values struct {
			RootModule struct {
				Resources []struct {
					Type   string
					Values json.RawMessage
				}
			} `json:"root_module"`
		}
	} `json:"prior_state"`
	PlannedValues struct {
		Outputs map[string]struct{ Value json.RawMessage }
	} `json:"planned_values"`
	ResourceChanges []struct {
		Address string
		Change  change
	} `json:"resource_changes"`
	Checks []struct {
		Address struct{ Name string }
		Status  string
	}
}

type change struct {
	Actions []string
	After   struct {
		SlotCapacity int64 `json:"slot_capacity"`
		Autoscale    []struct {
			MaxSlots int64 `json:"max_slots"`
		}
		IgnoreIdleSlots                         bool `json:"ignore_idle_slots"`
		Project, Edition, Assignee, Reservation string
	}
}

func (w workspace) plan() plan {
	w.t.Helper()
	p := plan{printed: w.run("plan", "-out=saved")}
	if err := json.Unmarshal([]byte(w.run("show", "-json", "saved")), &p); err != nil {
		w.t.Fatal(err)
	}
	return p
}

// changes returns what the plan would do, by address.
func (p plan) changes() map[string]change {
	changes := map[string]change{}
	for _, each := range p.ResourceChanges {
		if !slices.Equal(each.Change.Actions, []string{"no-op"}) {
			changes[each.Address] = each.Change
		}
	}
	return changes
}

func (p plan) checkStatus(name string) string {
	for _, check := range p.Checks {
		if check.Address.Name == name {
			return check.Status
		}
	}
	return "missing"
}
