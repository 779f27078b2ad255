apiVersion: example.com/v1
kind: Widget
metadata:
  name: sprocket
  labels: { app.kubernetes.io/part-of: gearbox }
spec:
  revision: '1'
  parts: [hub, rim, teeth, key]
