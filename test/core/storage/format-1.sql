CREATE TABLE "__drizzle_migrations" (
				id SERIAL PRIMARY KEY,
				hash text NOT NULL,
				created_at numeric
			);
CREATE TABLE `entry` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`session_id` text NOT NULL,
	`kind` text NOT NULL,
	`message_id` text NOT NULL,
	`message_time` integer NOT NULL,
	`created` integer NOT NULL,
	`rank` integer DEFAULT 0 NOT NULL,
	`text` text,
	`items` text,
	FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON UPDATE no action ON DELETE cascade
);
CREATE INDEX `entry_session` ON `entry` (`session_id`);
CREATE TABLE `session` (
	`id` text PRIMARY KEY NOT NULL,
	`owner` text NOT NULL,
	`surface` text,
	`append_only` integer DEFAULT false NOT NULL
);
INSERT INTO __drizzle_migrations VALUES (NULL, 'f6b045fd1fa416e8572520bb51d042ea43bf4961939cb87ab8308bbdcdd026d7', 1798201800542);
INSERT INTO session VALUES ('ses_1', 'opencode1 /project', 'interactive', 1);
INSERT INTO entry VALUES (1, 'ses_1', 'model', 'msg_1', 1000, 2000, 1, NULL, '[]');
INSERT INTO entry VALUES (2, 'ses_1', 'reminder', 'msg_1', 1000, 2001, 0, 'a reminder', NULL);
INSERT INTO entry VALUES (3, 'ses_1', 'user', 'msg_1', 1000, 2002, 1, NULL, '[{"content":"Ship","status":"blocked","priority":"high","activeForm":"Shipping","note":"needs a key"}]');
INSERT INTO entry VALUES (4, 'ses_1', 'told', 'msg_1', 1000, 2003, 0, NULL, NULL);
INSERT INTO entry VALUES (5, 'ses_1', 'handoff', 'msg_1', 1000, 2004, 0, 'a handoff', NULL);
