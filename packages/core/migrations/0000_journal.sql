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
--> statement-breakpoint
CREATE INDEX `entry_session` ON `entry` (`session_id`);--> statement-breakpoint
CREATE TABLE `session` (
	`id` text PRIMARY KEY NOT NULL,
	`owner` text NOT NULL,
	`surface` text,
	`append_only` integer DEFAULT false NOT NULL
);
