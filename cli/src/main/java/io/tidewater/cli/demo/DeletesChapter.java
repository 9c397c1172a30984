package io.tidewater.cli.demo;

import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.io.CloseableIterable;

/** Shows how the table's replaced rows are removed. */
final class DeletesChapter implements Chapter {

  @Override
  public String title() {
    return "Look for equality deletes, which slow readers down";
  }

  @Override
  public void tell(DemoContext stage, Narrator narrator) throws Exception {
    long byPosition = 0;
    long byEquality = 0;
    try (CloseableIterable<FileScanTask> files = stage.table().newScan().planFiles()) {
      for (FileScanTask file : files) {
        for (DeleteFile deletes : file.deletes()) {
          if (deletes.content() == FileContent.EQUALITY_DELETES) {
            byEquality += deletes.recordCount();
          } else {
            byPosition += deletes.recordCount();
          }
        }
      }
    }
    narrator.say("Equality deletes: %,d. Rows removed by position: %,d.", byEquality, byPosition);
    narrator.check(byEquality == 0, "no equality deletes");
  }
}
