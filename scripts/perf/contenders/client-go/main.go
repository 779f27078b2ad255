// client-go's informer over protobuf, as a contender in `npm run perf`: one for each selector of the job.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

var job struct {
	Server, CAFile, Token        string
	Selectors                    []string
	WarmUpEvents, MeasuredEvents int64
}

func main() {
	text, err := os.ReadFile(os.Getenv("JOB"))
	check(err)
	check(json.Unmarshal(text, &job))

	var events atomic.Int64
	warm, done := make(chan float64, 1), make(chan float64, 1)
	onUpdate := func(_, _ any) {
		switch events.Add(1) {
		case job.WarmUpEvents:
			warm <- cpuSeconds()
		case job.WarmUpEvents + job.MeasuredEvents:
			done <- cpuSeconds()
		}
	}

	start := cpuSeconds()
	for _, selector := range job.Selectors {
		informer := newInformer(selector)
		_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: onUpdate})
		check(err)
		go informer.Run(nil)
		for !informer.HasSynced() {
			time.Sleep(10 * time.Millisecond)
		}
	}
	syncCPU := cpuSeconds() - start
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Printf(`{"syncCpuSeconds":%g,"retainedBytes":%d}`+"\n", syncCPU, memory.HeapAlloc)

	before, after := <-warm, <-done
	fmt.Printf(`{"eventCpuSeconds":%g}`+"\n", (after-before)/float64(job.MeasuredEvents))
}

func newInformer(selector string) cache.SharedInformer {
	client := coreclient.NewForConfigOrDie(&rest.Config{
		Host:               job.Server,
		BearerToken:        job.Token,
		TLSClientConfig:    rest.TLSClientConfig{CAFile: job.CAFile},
		ContentConfig:      rest.ContentConfig{ContentType: "application/vnd.kubernetes.protobuf"},
		DisableCompression: true,
		// A dialer of its own keeps client-go from sharing one connection between informers.
		Dial: new(net.Dialer).DialContext,
	})
	source := cache.NewFilteredListWatchFromClient(client.RESTClient(), "pods", "", func(options *metav1.ListOptions) {
		options.ShardSelector = selector
	})
	return cache.NewSharedInformer(source, &corev1.Pod{}, 0)
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
