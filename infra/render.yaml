# One service with SQLite on a disk. Paths are from the root of the repository. See docs/operator/install.md.
services:
  - type: web
    name: receptionist
    runtime: docker
    plan: 2c-4g # two cores, for speech
    dockerfilePath: ./Dockerfile
    dockerContext: .
    dockerCommand: sh /src/infra/render-start.sh
    healthCheckPath: /readyz
    autoDeployTrigger: "off" # with a disk, each deploy takes the phone down for a while
    disk:
      name: data
      mountPath: /data
      sizeGB: 10 # the database and 14 backups of it; the models are in the image
    envVars:
      - key: PORT
        value: "8000"
      - key: RECEPTIONIST_DRAIN_SECONDS
        value: "20" # Render kills the server 30 seconds after SIGTERM
      - key: FORWARDED_ALLOW_IPS
        # Render's own proxy, and then Cloudflare (cloudflare.com/ips), which stands in front of every service.
        value: >-
          127.0.0.1, ::1, 10.0.0.0/8,
          103.21.244.0/22, 103.22.200.0/22, 103.31.4.0/22, 104.16.0.0/13, 104.24.0.0/14, 108.162.192.0/18,
          131.0.72.0/22, 141.101.64.0/18, 162.158.0.0/15, 172.64.0.0/13, 173.245.48.0/20, 188.114.96.0/20,
          190.93.240.0/20, 197.234.240.0/22, 198.41.128.0/17,
          2400:cb00::/32, 2405:8100::/32, 2405:b500::/32, 2606:4700::/32, 2803:f800::/32, 2a06:98c0::/29, 2c0f:f248::/32
      - key: TWILIO_ACCOUNT_SID
        sync: false
      - key: TWILIO_AUTH_TOKEN
        sync: false
      - key: TWILIO_PHONE_NUMBER
        sync: false
