package bigquery

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"cloud.google.com/go/auth"
	bq "cloud.google.com/go/bigquery"
	"github.com/googleapis/gax-go/v2/apierror"
	"google.golang.org/api/googleapi"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

const overBudgetReason = "bytesBilledLimitExceeded"

// fault is what Google said, whether in an HTTP response or in a failed job.
type fault struct {
	status  int    // zero for a failed job
	reason  string // of BigQuery's error table
	info    string // of google.rpc.ErrorInfo
	message string
}

func faultOf(err error) (f fault) {
	if failed, ok := errors.AsType[*bq.Error](err); ok {
		return fault{reason: failed.Reason, message: failed.Message}
	}
	refused, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		return fault{}
	}
	f = fault{status: refused.Code, message: cmp.Or(refused.Message, http.StatusText(refused.Code))}
	if len(refused.Errors) > 0 {
		f.reason = refused.Errors[0].Reason
	}
	if detailed, ok := apierror.ParseError(refused, false); ok {
		f.info = detailed.Reason()
	}
	return f
}

func (f fault) is(reasons ...string) bool {
	return slices.Contains(reasons, f.reason) || slices.Contains(reasons, f.info)
}

func (f fault) says(words string) bool { return strings.Contains(strings.ToLower(f.message), words) }

func (f fault) throttled() bool {
	return f.status == http.StatusTooManyRequests || f.is("rateLimitExceeded", "jobRateLimitExceeded", "RATE_LIMIT_EXCEEDED")
}

func (f fault) unwell() bool {
	return f.status >= http.StatusInternalServerError && f.status != http.StatusNotImplemented ||
		f.is("backendError", "internalError", "jobBackendError", "jobInternalError", "tableUnavailable")
}

// forbidsView reports whether a query failed for the view that it names, and others may still run.
func (f fault) forbidsView() bool {
	return f.is("accessDenied", "invalid", "invalidQuery", "notFound") && !f.says("bigquery.jobs.create")
}

func isPassing(err error) bool {
	if f := faultOf(err); f != (fault{}) {
		return f.throttled() || f.unwell()
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Op == "read" || network.Op == "write" // failing to connect at all is worth saying at once
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errIncomplete)
}

// serviceError says what failed, what to do, and what Google said.
type serviceError struct {
	doing, cure string
	fault       fault
	cause       error
}

func (e *serviceError) Error() string {
	return fmt.Sprintf("%s failed. %s\n\nThe cause: %s", e.doing, e.cure, cmp.Or(e.fault.message, e.cause.Error()))
}

func (e *serviceError) Unwrap() error { return e.cause }

const fewerDays = "A lower days shortens every query but the outline, which always covers 180 days."

func (v *service) timedOut(doing string, err error) error {
	if explained, ok := errors.AsType[*serviceError](err); ok {
		doing, err = explained.doing, explained.cause
	}
	return &serviceError{doing, fmt.Sprintf("The plan has waited on Google for its whole timeout of %s. "+
		"Raise timeout, and plan again. "+fewerDays, v.config.Timeout), faultOf(err), err}
}

func (v *service) explain(doing, permission string, err error) error {
	return &serviceError{doing, v.cure(err, permission), faultOf(err), err}
}

func (v *service) cure(err error, permission string) string {
	c, f := v.config, faultOf(err)
	_, noToken := errors.AsType[*auth.Error](err)
	switch {
	case c.Auth.ImpersonateServiceAccount != "" && strings.Contains(err.Error(), "impersonate:"):
		return fmt.Sprintf("Could not act as %s. Grant your own identity iam.serviceAccounts.getAccessToken "+
			"(roles/iam.serviceAccountTokenCreator) on that service account.", c.Auth.ImpersonateServiceAccount)
	case noToken, f.status == http.StatusUnauthorized, strings.Contains(err.Error(), "private key"):
		return "Google did not accept the credentials. Renew access_token, check credentials, or run " +
			"`gcloud auth application-default login`."
	case f.is(overBudgetReason):
		return fmt.Sprintf("It would take the plan past maximum_bytes_billed, which is %d bytes (%.1f GiB), of which earlier "+
			"queries used %d. The refused query was not charged. Raise maximum_bytes_billed, or set history_projects. "+fewerDays,
			c.MaximumBytesBilled, float64(c.MaximumBytesBilled)/(1024*history.MiB), v.bytesBilled)
	case f.is("SERVICE_DISABLED", "accessNotConfigured"):
		return "An API is not enabled. Run `gcloud services enable bigquery.googleapis.com bigqueryreservation.googleapis.com " +
			"--project=PROJECT` for the project that the cause names. If that is none of yours, set billing_project and user_project_override."
	case f.is("USER_PROJECT_DENIED"):
		return "The quota project may not be used. Grant serviceusage.services.use (roles/serviceusage.serviceUsageConsumer) " +
			"on it, or change billing_project."
	case f.is("billingNotEnabled"):
		return fmt.Sprintf("Enable billing for project %s, or set query_project to one that has it.", c.QueryProject)
	case f.throttled(), f.is("quotaExceeded"):
		return "A quota is used up. Wait and plan again, raise the quota, or set query_project to another project."
	case f.is("resourcesExceeded", "responseTooLarge", "billingTierLimitExceeded"):
		return "The query needs more than BigQuery allows it. Set history_projects, or plan once with fewer days, which are " +
			"then cached, and raise days in steps. " + fewerDays
	case f.says("bigquery.jobs.create"):
		return fmt.Sprintf("Grant bigquery.jobs.create (roles/bigquery.jobUser) on project %s, or set query_project.", c.QueryProject)
	case f.says("vpc service controls"):
		return "A service perimeter refuses the request. Plan from inside it, or use history_files."
	case f.is("LOCATION_POLICY_VIOLATED"):
		return fmt.Sprintf("Location %q does not exist, or an organization policy forbids it. Check location.", c.Location)
	case f.is("accessDenied"), f.status == http.StatusForbidden:
		return permission
	case f.says(" organization") && // the word, not the view's name
		len(c.HistoryProjects) == 0:
		return fmt.Sprintf("Project %s seems to be in no organization. Set history_projects to the projects that run the jobs.", c.QueryProject)
	case f.is("notFound"), f.status == http.StatusNotFound, f.says("location"):
		return fmt.Sprintf("Check that project %q and location %q are right, and likewise any query_project and history_projects.",
			c.Project, c.Location)
	case isPassing(err):
		return "It kept failing on Google's side or on the way there. Plan again in a few minutes."
	case f == fault{}:
		return "Check the network, any proxy, universe_domain and the custom endpoints."
	default:
		return "Please report this to the provider's maintainers. Until it is mended, use history_files."
	}
}

func (c *Config) viewerPermission(permission string) string {
	return fmt.Sprintf("Grant %s (roles/bigquery.resourceViewer) on project %s, and check that it is the administration project's id.",
		permission, c.Project)
}

func (c *Config) historyPermission() string {
	if len(c.HistoryProjects) > 0 {
		return "Grant bigquery.jobs.listAll (roles/bigquery.resourceViewer) on each project of history_projects."
	}
	return fmt.Sprintf("Grant bigquery.jobs.listAll (roles/bigquery.resourceViewer) on the organization that holds project %s. "+
		"If it has no organization, or the role cannot be granted there, set history_projects and grant it on each of those.", c.QueryProject)
}

func interrupted(err error) error { return fmt.Errorf("reading BigQuery was interrupted: %w", err) }

func unreadable(query string, err error) error {
	return &serviceError{doing: "reading the result of the " + query + " query", cause: err,
		cure: "BigQuery returned something unexpected. Please report this to the provider's maintainers."}
}
