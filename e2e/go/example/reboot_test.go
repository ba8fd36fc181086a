// Package example shows how a Go test drives fauxlet: it starts the binary, talks to the cluster
// with client-go, and sends faults over HTTP. Set FAUXLET if the binary is not on the PATH.
package example

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

func TestPodRestartsAfterReboot(t *testing.T) {
	client, url := up(t, "--nodes", "1")
	pods := client.CoreV1().Pods("default")
	readyAfter := func(restarts int32) func() bool {
		return func() bool {
			pod, err := pods.Get(t.Context(), "web", metav1.GetOptions{})
			if err != nil || len(pod.Status.ContainerStatuses) == 0 {
				return false
			}
			status := pod.Status.ContainerStatuses[0]
			return status.Ready && status.RestartCount == restarts
		}
	}

	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "web"}}},
	}
	if _, err := pods.Create(t.Context(), pod, metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the pod to be ready", readyAfter(0))

	inject(t, url, `{"kind": "reboot", "nodes": ["node-0"]}`)
	eventually(t, "the pod to be ready after one restart", readyAfter(1))
}

// up runs `fauxlet up` until the test ends. It returns a client and the URL of fauxlet's own API.
func up(t *testing.T, args ...string) (kubernetes.Interface, string) {
	t.Helper()
	// The path of t.TempDir can be too long for the nodes' Unix sockets.
	dir, err := os.MkdirTemp("", "fauxlet")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })

	args = append([]string{"up", "--dir", dir, "--listen", "127.0.0.1:0"}, args...)
	cmd := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("FAUXLET"), "fauxlet"), args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })

	var url string
	eventually(t, "fauxlet to be ready", func() bool {
		written, _ := os.ReadFile(filepath.Join(dir, "url"))
		url = strings.TrimSpace(string(written))
		response, err := http.Get(url + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	config, err := clientcmd.BuildConfigFromFlags("", filepath.Join(dir, "kubeconfig"))
	if err != nil {
		t.Fatal(err)
	}
	return kubernetes.NewForConfigOrDie(config), url
}

func inject(t *testing.T, url, fault string) {
	t.Helper()
	response, err := http.Post(url+"/v1/faults", "application/json", strings.NewReader(fault))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusCreated {
		problem, _ := io.ReadAll(response.Body)
		t.Fatalf("fauxlet refused the fault: %s", problem)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	check := func(context.Context) (bool, error) { return holds(), nil }
	if err := wait.PollUntilContextTimeout(t.Context(), 200*time.Millisecond, 5*time.Minute, true, check); err != nil {
		t.Fatalf("waiting for %s: %v", what, err)
	}
}
