# Two lobbies on one Valkey, which take servers from an Agones fleet. Set the image, the origin
# and the proxy's range. Agones must trust client.crt, and ca.crt must have signed its allocator's. Then:
#   kubectl create secret generic tickahead-lobby \
#     --from-literal=secret="$(openssl rand -hex 16)" --from-literal=store-password="$(openssl rand -hex 16)" \
#     --from-file=client.crt --from-file=client.key --from-file=ca.crt
#   kubectl apply -f deploy/lobby.yaml
# In fleet.yaml, replace the token key and the server's ID by TICKAHEAD_LOBBY=http://tickahead-lobby,
# TICKAHEAD_SEATS_ONLY=true, and TICKAHEAD_LOBBY_SECRET from the same secret.
# Put an ingress with TLS in front of the service tickahead-lobby. It must wait 30 s for an answer.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tickahead-lobby
spec:
  replicas: 2
  selector:
    matchLabels: {app: tickahead-lobby}
  template:
    metadata:
      labels: {app: tickahead-lobby}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        fsGroup: 65532
      volumes:
        - name: agones
          secret:
            secretName: tickahead-lobby
            defaultMode: 0440
            items:
              - {key: client.crt, path: client.crt}
              - {key: client.key, path: client.key}
              - {key: ca.crt, path: ca.crt}
      containers:
        - name: lobby
          image: registry.example.com/tickahead:v1.0.0
          args: [lobby]
          ports:
            - name: http
              containerPort: 24788
            - name: metrics
              containerPort: 24789
          volumeMounts:
            - {name: agones, mountPath: /agones, readOnly: true}
          env:
            - name: TICKAHEAD_SECRET
              valueFrom:
                secretKeyRef: {name: tickahead-lobby, key: secret}
            - name: STORE_PASSWORD
              valueFrom:
                secretKeyRef: {name: tickahead-lobby, key: store-password}
            - name: TICKAHEAD_STORE
              value: redis://:$(STORE_PASSWORD)@tickahead-store:6379
            # The site that serves the game's page.
            - name: TICKAHEAD_ORIGIN
              value: https://game.example.com
            # The ingress's addresses. Without them all players share the limits of one address.
            - name: TICKAHEAD_TRUSTED_PROXY
              value: 10.0.0.0/8
            - name: TICKAHEAD_METRICS
              value: ":24789"
            # For servers that are in no fleet, leave out these four and the volume.
            - name: TICKAHEAD_AGONES_ALLOCATOR
              value: https://agones-allocator.agones-system
            - name: TICKAHEAD_AGONES_CERT
              value: /agones/client.crt
            - name: TICKAHEAD_AGONES_KEY
              value: /agones/client.key
            - name: TICKAHEAD_AGONES_CA
              value: /agones/ca.crt
          # Not /lobby/health: a lobby that has lost its store should stay in the service, and say so.
          readinessProbe:
            tcpSocket: {port: http}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: tickahead-lobby
spec:
  selector: {app: tickahead-lobby}
  ports:
    - {name: http, port: 80, targetPort: http}
---
# The store holds only the last 45 s, which heartbeats and the running lobbies rebuild, so it needs no disk.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tickahead-store
spec:
  replicas: 1
  # Two stores at once would each give out the same places.
  strategy:
    type: Recreate
  selector:
    matchLabels: {app: tickahead-store}
  template:
    metadata:
      labels: {app: tickahead-store}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      containers:
        - name: valkey
          image: valkey/valkey:9
          command: [valkey-server, --save, "", --requirepass, $(STORE_PASSWORD)]
          ports:
            - {name: store, containerPort: 6379}
          env:
            - name: STORE_PASSWORD
              valueFrom:
                secretKeyRef: {name: tickahead-lobby, key: store-password}
          readinessProbe:
            tcpSocket: {port: store}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: tickahead-store
spec:
  selector: {app: tickahead-store}
  ports:
    - {name: store, port: 6379, targetPort: store}
