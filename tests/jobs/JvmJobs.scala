// The jobs that need JVM objects or JVM tasks. runner.py compiles this with the Scala compiler in Spark's jars.
import org.apache.spark.rdd.PartitionPruningRDD
import org.apache.spark.{SparkContext, SparkEnv}

case class Address(street: String, city: String, zip: Int)
case class Order(id: Long, amount: Double, address: Address, tags: List[String])

/** Stands for a client of a remote service: slow to connect, and not serializable. */
class RateService {
  Thread.sleep(25)
  def rate(id: Long): Double = (1 to 60000).foldLeft(id.toDouble)((sum, i) => sum + math.sqrt(i))
}

object JvmJobs {
  def order(id: Long): Order =
    Order(id, id % 100 * 1.5, Address(s"street ${id % 9973}", s"city ${id % 97}", id.toInt), List("new", s"t${id % 7}"))

  def awaitExecutors(sc: SparkContext, count: Int): Unit =
    while (sc.getExecutorMemoryStatus.size <= count) Thread.sleep(100)

  def regroupOrders(sc: SparkContext): Unit = {
    sc.setJobDescription("regroup orders by customer")
    val byCustomer = sc.range(0, 2400000, 1, 8).map(id => (id % 50000, order(id)))
    byCustomer.partitionBy(new org.apache.spark.HashPartitioner(8)).map(_._2.amount).sum()
  }

  def convertPrices(sc: SparkContext, perRow: Boolean): Unit = {
    sc.setJobDescription("convert prices")
    val ids = sc.range(0, 960, 1, 12)
    if (perRow) ids.map(id => new RateService().rate(id)).sum()
    else ids.mapPartitions { rows => val service = new RateService; rows.map(service.rate) }.sum()
  }

  /** Without the broadcast, the driver packs the model into every task that it sends. */
  def scoreSegments(sc: SparkContext, broadcast: Boolean): Unit = {
    awaitExecutors(sc, 2)
    sc.setJobDescription("score segments")
    val model = Array.tabulate[Byte](24 << 20)(_.toByte)
    val segments = 0 until 120
    if (broadcast) {
      val shared = sc.broadcast(model)
      sc.parallelize(segments, segments.size).map(segment => shared.value(segment).toInt).sum()
    } else {
      sc.parallelize(segments.map((_, model)), segments.size).map { case (segment, m) => m(segment).toInt }.sum()
    }
  }

  /** Reads only the cached partitions of one host, so that the other host's tasks have to fetch theirs. */
  def regionalPasses(sc: SparkContext): Unit = {
    awaitExecutors(sc, 2)
    sc.setJobDescription("cache orders")
    val orders = sc.range(0, 1920000, 1, 48).map(order).cache()
    val holders = orders.mapPartitions(_ => Iterator(SparkEnv.get.executorId)).collect()
    sc.setJobDescription("totals of one region")
    val region = PartitionPruningRDD.create(orders, index => holders(index) == holders(0))
    for (_ <- 1 to 3) region.map { o => if (o.id % 400 == 0) Thread.sleep(1); o.amount }.sum()
    orders.unpersist()
  }

  def captureService(sc: SparkContext): Unit = {
    val service = new RateService
    sc.range(0, 4).map(service.rate).sum()
  }

  def main(args: Array[String]): Unit = {
    val sc = new SparkContext()
    sc.setLogLevel("WARN")
    try args(0) match {
      case "regroupOrders" => regroupOrders(sc)
      case "convertPrices" => convertPrices(sc, args(1).toBoolean)
      case "scoreSegments" => scoreSegments(sc, args(1).toBoolean)
      case "regionalPasses" => regionalPasses(sc)
      case "captureService" => captureService(sc)
    } finally sc.stop()
  }
}
