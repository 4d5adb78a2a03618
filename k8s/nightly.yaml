apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: nightly, namespace: lark}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 16Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly, namespace: lark}
spec:
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 14400
  successfulJobsHistoryLimit: 7
  failedJobsHistoryLimit: 7
  jobTemplate:
    spec:
      activeDeadlineSeconds: 72000
      # A regression fails the job, and a second try would take it for the baseline. An eviction does get one.
      backoffLimit: 0
      podFailurePolicy:
        rules:
          - action: Ignore
            onPodConditions: [{type: DisruptionTarget, status: "True"}]
      template:
        metadata:
          labels: {app.kubernetes.io/component: client}
        spec:
          restartPolicy: Never
          terminationGracePeriodSeconds: 30
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: verify
              image: lark
              args:
                - verify
                - --coordinator=tcp://coordinator.lark.svc:7433
                - --key=/keys/client.key
                - --priority=-10
                - --patience=3600
                - --run-tokens=50000000
                - --library=vllm=git+https://github.com/vllm-project/vllm@main
                - --library=sglang=git+https://github.com/sgl-project/sglang@main
                - --baseline=last
                - --report=/var/cache/lark/report
                - suites/vllm.yaml
                - suites/sglang.yaml
              resources:
                requests: {cpu: 250m, memory: 1Gi, ephemeral-storage: 4Gi}
                limits: {cpu: "2", memory: 4Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: keys, mountPath: /keys, readOnly: true}
                - {name: scratch, mountPath: /tmp}
                - {name: cache, mountPath: /var/cache/lark}
          volumes:
            - {name: keys, secret: {secretName: client-key, defaultMode: 0440}}
            - {name: scratch, emptyDir: {sizeLimit: 4Gi}}
            - {name: cache, persistentVolumeClaim: {claimName: nightly}}
