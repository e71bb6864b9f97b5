-- `format-1.ts` reads the old entries before this runs, and inserts them afterwards.
CREATE TABLE `journal` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`session_id` text NOT NULL,
	`kind` text NOT NULL,
	`message_id` text,
	`message_time` real,
	`written` integer NOT NULL,
	`author` text,
	`rank` real,
	`text` text,
	`list` text,
	`is_patch` integer NOT NULL,
	FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `journal_session` ON `journal` (`session_id`);--> statement-breakpoint
-- An entry's id is never used twice, even if that entry has been deleted.
INSERT INTO sqlite_sequence (name, seq) SELECT 'journal', seq FROM sqlite_sequence WHERE name = 'entry';--> statement-breakpoint
DROP TABLE `entry`;