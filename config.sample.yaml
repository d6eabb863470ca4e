# yaml-language-server: $schema=./config.schema.json

# This file shows every setting, either at its default or commented out. Only matrix and admins are required.
# `nudgeloop init` writes a shorter file for you, and docs/configuration.md explains each setting.
# A value such as ${NAME} comes from that environment variable. Relative paths start from this file's folder.

matrix:
  homeserver: https://matrix.example.org
  # The bot needs an account of its own.
  user_id: "@nudgeloop:example.org"
  # Give exactly one of password, access_token and appservice.
  password: ${NUDGELOOP_PASSWORD}
  # access_token: ${NUDGELOOP_ACCESS_TOKEN}
  # appservice:
  #   registration: registration.yaml
  #   # Where the bot listens for the homeserver. The default comes from the registration's url.
  #   host: 0.0.0.0
  #   port: 8441
# The people who run the bot. They may use every command, and hear of failures.
admins: ["@ana:example.org"]

# Who else may invite the bot, such as "@ben:example.org", "*:example.org" or "*".
allow: []

# The bots of your bridges, such as "@whatsappbot:example.org". See docs/homeservers.md.
bridges: []

# The folder of the database, which also holds the encryption keys.
data_dir: ./data

# The time zone of people and rooms that have not set their own. The default is this machine's.
# timezone: Europe/Berlin

# One of trace, debug, info, warn, error and silent.
log_level: info

http:
  # Where the bot listens. NUDGELOOP_HTTP_HOST changes the default, and the container image sets it to 0.0.0.0.
  # host: 127.0.0.1
  port: 8440
  # Where senders reach the bot, for the URLs that !hook hands out. The default is where it listens.
  # public_url: https://nudge.example.org
  # Give each program that sends nudges a token of its own. By default there are none.
  tokens:
    - name: home
      # The secret. It needs at least 24 characters, such as from `openssl rand -hex 24`.
      token: ${NUDGELOOP_TOKEN}
      # Who gets a nudge that names no recipient. Most webhooks name none.
      default_to: "@ana:example.org"
      # The only recipients that this token may nudge, besides default_to and topics. By default it may nudge anyone.
      # to: ["@ana:example.org", "#home:example.org"]
      # The ntfy topics that go to another recipient than default_to.
      # topics: { doorbell: "#home:example.org" }
      # The secret with which GitHub or Gitea signs its events. The token then takes only signed events.
      # webhook_secret: ${GITHUB_WEBHOOK_SECRET}
      # The sender's own Matrix accounts. If it logs a message of theirs, it can read the replies to it.
      # authors: ["@agent:example.org"]
      # With admin, the token reads everything and manages tokens. With metrics, it reads /metrics.
      # Without a scope, it reads only the nudges that it sent.
      # scopes: [admin]
      # The origins that its callbacks may go to, and the secret that signs them.
      # callbacks: { allow: ["http://homeassistant.local:8123"], secret: "${CALLBACK_SECRET}" }
      # How its urgent nudges and alerts repeat and escalate until someone acknowledges them.
      # urgent: { repeat_every: 10m, escalate_after: 20m, escalate_to: "@ben:example.org" }
      # This token's own settings for skills. They add to those under `skills`, or replace them.
      # skills: { project: ../app, disabled: [], activate: [nudge-well], overrides: {} }

feedback:
  # How long a nudge can go unrated before it counts as ignored.
  ignore_after: 24h
  # The replies that count as 👍, 👎 and 🤷. Your list replaces the default one.
  words:
    accepted: ["+", "+1"]
    dismissed: ["-", "-1"]
    irrelevant: [irrelevant, not relevant, неактуально, не актуально]

gate:
  # How many nudges a day each recipient gets at normal loudness.
  # After that, a class of nudges that has had five that day comes without a sound.
  daily_budget: 20
  # A flood of nudges goes out as a few numbered messages. With false, each nudge is a message of its own.
  fold: true
  # When the daily digest goes out, in each recipient's own time zone.
  digest_at: "18:00"

alerts:
  # The values of the severity label that make an alert urgent. An alert without that label is urgent too.
  urgent_severities: [critical, crit, emergency, fatal, page, urgent, disaster, p0, p1, sev0, sev1]

skills:
  # The folders of your own skills. The default is the folder skills in data_dir.
  # dirs: [./my-skills]
  # A project's folder. Agents get the skills in its .agents/skills once an admin trusts them.
  # project: ~/work/app
  # With false, the bot ignores the project's skills.
  project_discovery: true
  # With false, the bot leaves out the skills that come with it.
  bundled: true
  # Skills that agents do not see, unless an admin enables them in chat.
  disabled: []
  # Skills whose instructions are in every prompt.
  activate: []
  # For each skill, the values of its {{placeholders}}.
  # overrides: { my-skill: { folder: notes } }
  # The most characters that the list of skills may take in a prompt.
  catalog_budget: 16000
  # Once this share of an agent's context is used, the prompt tells the agent to save notes.
  context_warning: 0.45
