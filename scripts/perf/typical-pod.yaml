# A web service's Pod, about 5 kB as served. Its bulk is structure, where the built-in Pod's is text.
apiVersion: v1
kind: Pod
metadata:
  name: checkout
  labels:
    app.kubernetes.io/name: checkout
    app.kubernetes.io/instance: checkout-production
    app.kubernetes.io/version: 4.12.0
    pod-template-hash: 7d9c6b5f48
  annotations:
    prometheus.io/scrape: 'true'
    prometheus.io/port: '9090'
spec:
  securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
  containers:
    - name: main
      image: registry.example/shop/checkout:4.12.0
      args: [--config=/etc/checkout/config.yaml, --log-format=json]
      ports:
        - { name: http, containerPort: 8080 }
        - { name: metrics, containerPort: 9090 }
      env:
        - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
        - { name: DATABASE_PASSWORD, valueFrom: { secretKeyRef: { name: checkout-database, key: password } } }
        - { name: DATABASE_HOST, value: checkout-database.shop.svc.cluster.local }
        - { name: PAYMENT_URL, value: 'https://payment.shop.svc.cluster.local:8443' }
        - { name: OTEL_SERVICE_NAME, value: checkout }
        - { name: LOG_LEVEL, value: info }
      resources:
        requests: { cpu: 250m, memory: 256Mi }
        limits: { memory: 512Mi }
      livenessProbe: { httpGet: { path: /healthz, port: http } }
      readinessProbe: { httpGet: { path: /ready, port: http }, periodSeconds: 5 }
      securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
      volumeMounts:
        - { name: config, mountPath: /etc/checkout, readOnly: true }
        - { name: scratch, mountPath: /tmp }
  volumes:
    - { name: config, configMap: { name: checkout-config } }
    - { name: scratch, emptyDir: {} }
